# Helmholtz on the unit disc, cut into the inscribed square and the rim around it
name: helmholtz2d
coordinates: [x, y]
parameters:
  k: 10*pi
  h: sqrt(0.5)
  exact: sin(k*x)*sin(k*y)
domain: {ball: {center: [0, 0], radius: 1}}
subdomains:
  square: {shape: {box: {x: [-h, h], y: [-h, h]}}}
  rim: {shape: rest}
equations:
  - lap(u) + u = (1 - 2*k^2)*exact
boundary:
  - {condition: u = exact}
reference: {exact: {u: exact}}
