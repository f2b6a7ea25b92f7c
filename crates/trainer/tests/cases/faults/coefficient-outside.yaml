# k differs but stands outside the derivative, which leaves the flux ambiguous.
coordinates: [x]
fields: [u]
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: {k: 1, exact: "x/1.1"}}
  b: {shape: {box: {x: [1, 2]}}, parameters: {k: 10, exact: "(1+(x-1)/10)/1.1"}}
equations: [k*lap(u) = 0]
boundary:
  - {where: x == 0, condition: u = 0}
  - {condition: u = 1}
reference: {exact: {u: exact}}
