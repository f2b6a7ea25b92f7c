# PINNacle's PoissonND.
coordinates: [x1, x2, x3, x4, x5]
domain: {box: [[0, 1], [0, 1], [0, 1], [0, 1], [0, 1]]}
parameters:
  exact: sin(pi*x1/2) + sin(pi*x2/2) + sin(pi*x3/2) + sin(pi*x4/2) + sin(pi*x5/2)
equations: [-lap(u) = pi^2/4*exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
