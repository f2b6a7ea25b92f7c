# The lower branch of Liouville's equation on a disc, up to near its fold at b = 1.
coordinates: [x, y]
parameters:
  R: ${log 1e-4 1e3}
  b: ${uniform 0.1 0.8}
  exact: 2*log((1 + b)/(1 + b*(x^2 + y^2)/R^2))
domain: {ball: {center: [0, 0], radius: R}}
equations: [R^2*lap(u) + 8*b/(1 + b)^2*exp(u) = 0]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
