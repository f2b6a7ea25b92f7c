# A hard one: the answer is a function of a quadratic form.
coordinates: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
domain: {box: [[0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1]]}
parameters:
  exact: 1/(1 + (x1 + x1*x2 + x3*x4 + x5*x6 + x7*x8 + x9*x10)^2/4)
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
