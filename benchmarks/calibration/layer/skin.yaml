# A field that decays within a thin skin along two sides of a plate.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  d: L*${log 1e-3 0.1}
  exact: A*(exp(-x/d) + 0.5*exp(-y/d))
domain: {box: {x: [0, L], y: [0, 0.7*L]}}
equations: [d^2*lap(u) = u]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
