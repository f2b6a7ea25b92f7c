# Laplace's equation in a slab with a hot floor and two towers that reach down into it
name: poisson3d
coordinates: [x, y, z]
subdomains:
  hub: {shape: {box: {x: [0, 1], y: [0, 1], z: [0, 0.5]}}}
  west: {shape: {box: {x: [0, 0.3], y: [0, 1], z: [0.3, 1]}}}
  east: {shape: {box: {x: [0.7, 1], y: [0, 1], z: [0.3, 1]}}}
equations:
  - lap(u) = 0
boundary:
  - {where: z == 0, condition: u = 1}
  - {condition: u = 0}
reference: fem
