# Two materials meet crosswise, which makes the gradient infinite at the centre.
coordinates: [x, y]
subdomains:
  a: {shape: {box: {x: [-1, 0], y: [-1, 0]}}, parameters: {k: 5}}
  b: {shape: {box: {x: [0, 1], y: [-1, 0]}}, parameters: {k: 1}}
  c: {shape: {box: {x: [-1, 0], y: [0, 1]}}, parameters: {k: 1}}
  d: {shape: {box: {x: [0, 1], y: [0, 1]}}, parameters: {k: 5}}
equations:
  - div(k*grad(u)) = 0
boundary:
  - {where: x == -1, condition: u = 0}
  - {where: x == 1, condition: u = 1}
  - {condition: dn(u) = 0}
reference: fem
