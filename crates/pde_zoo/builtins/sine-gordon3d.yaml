# The steady sine-Gordon equation on a cube, in two overlapping halves
name: sine-gordon3d
coordinates: [x, y, z]
parameters:
  exact: (1 + 0.3*x - 0.3*y)*cos(7.5*pi*x)*cos(7.5*pi*y)*cos(2.5*pi*z)
subdomains:
  left: {shape: {box: {x: [-1, 0.1], y: [-1, 1], z: [-1, 1]}}}
  right: {shape: {box: {x: [-0.1, 1], y: [-1, 1], z: [-1, 1]}}}
equations:
  - sin(u) - lap(u) = sin(exact) - lap(exact)
boundary:
  - {condition: u = exact}
reference: {exact: {u: exact}}
