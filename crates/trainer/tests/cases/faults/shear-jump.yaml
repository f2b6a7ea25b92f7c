# A load on a beam, as a jump in flux. That is the shear, or else ambiguous; never the slope.
coordinates: [x]
fields: [w]
subdomains:
  root: {shape: {box: {x: [0, 0.5]}}, parameters: {exact: x^2*(1.5 - x)/6}}
  tip:  {shape: {box: {x: [0.5, 1]}}, parameters: {exact: (3*x - 0.5)/24}}
equations: [w_xxxx = 0]
boundary:
  - {where: x == 0, condition: [w = 0, w_x = 0]}
  - {where: x == 1, condition: [w_xx = 0, w_xxx = 0]}
interfaces:
  jumps: [{between: [root, tip], flux: 1}]
reference: {exact: {w: exact}}
