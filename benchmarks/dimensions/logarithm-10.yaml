# Poisson's equation in ten dimensions, with an answer that is no short sum of products.
coordinates: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
domain: {box: [[0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1]]}
parameters:
  exact: log(1 + x1^2 + x2^2 + x3^2 + x4^2 + x5^2 + x6^2 + x7^2 + x8^2 + x9^2 + x10^2)
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
