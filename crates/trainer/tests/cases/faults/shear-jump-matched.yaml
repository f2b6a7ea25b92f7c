# The same load, in the matched quantities. The answer is right, and must be trusted.
coordinates: [x]
fields: [w]
subdomains:
  root: {shape: {box: {x: [0, 0.5]}}, parameters: {load: 0, exact: x^2*(1.5 - x)/6}}
  tip:  {shape: {box: {x: [0.5, 1]}}, parameters: {load: 1, exact: (3*x - 0.5)/24}}
equations: [w_xxxx = 0]
boundary:
  - {where: x == 0, condition: [w = 0, w_x = 0]}
  - {where: x == 1, condition: [w_xx = 0, w_xxx = 0]}
interfaces: {match: [value, w_x, w_xx, w_xxx - load]}
reference: {exact: {w: exact}}
