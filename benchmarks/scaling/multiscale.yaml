# Poisson's equation with three scales, the finest 14 wavelengths across. No part is a product of functions of x and y.
name: multiscale
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
split: {x: 8, y: 8}
parameters:
  broad: sin(2*pi*(x + y^2))
  middle: 0.3*sin(8*pi*(x*y + 0.5*y) + 2*sin(3*x))
  fine: 0.1*sin(28*pi*sqrt((x + 0.3)^2 + (y + 0.2)^2))
  exact: broad + middle + fine
equations:
  - lap(u) = lap(exact)
boundary:
  - {condition: u = exact}
reference: {exact: {u: exact}}
