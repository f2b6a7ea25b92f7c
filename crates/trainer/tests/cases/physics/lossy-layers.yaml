# A complex coefficient that differs between two materials couples the two parts of the flux.
coordinates: [x]
fields: {V: complex}
parameters: {flux: 1/(1/(1 + 2*i) + 1/(3 - i))}
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: {eps: 1 + 2*i, exact: flux*x/eps}}
  b: {shape: {box: {x: [1, 2]}}, parameters: {eps: 3 - i, exact: 1 + flux*(x - 2)/eps}}
equations: [div(eps*grad(V)) = 0]
boundary: [{where: x == 0, condition: V = 0}, {condition: V = 1}]
reference: {exact: {V: exact}}
