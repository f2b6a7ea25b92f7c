# A YAML merge key.
coordinates: [x]
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: &steel {k: 50, rho: 7800}}
  b: {shape: {box: {x: [1, 2]}}, parameters: {<<: *steel, k: 40}}
equations: [div(k*grad(u)) = rho]
boundary: [{condition: u = 0}]
