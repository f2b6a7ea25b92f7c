# Laplace's equation in a square with a hot frame and four cold holes
# The problem Poisson2d-C of PINNacle.
name: four-holes
coordinates: [x, y]
domain:
  difference:
    - {box: {x: [-0.5, 0.5], y: [-0.5, 0.5]}, name: frame}
    - {ball: {center: [0.3, 0.3], radius: 0.1}}
    - {ball: {center: [-0.3, 0.3], radius: 0.1}}
    - {ball: {center: [0.3, -0.3], radius: 0.1}}
    - {ball: {center: [-0.3, -0.3], radius: 0.1}}
equations:
  - lap(u) = 0
boundary:
  - {where: frame, condition: u = 1}
  - {condition: u = 0}
reference: fem
