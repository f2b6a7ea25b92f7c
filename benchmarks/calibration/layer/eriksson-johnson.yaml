# Eriksson and Johnson's flow through a square, with a layer at its outflow.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  eps: ${log 3e-4 0.05}
  root: sqrt(1 + 4*eps^2*pi^2)
  fast: (1 + root)/(2*eps)
  slow: -2*eps*pi^2/(1 + root)
  exact: A*cos(pi*y/L)*(exp(slow*(x/L - 1)) - exp(fast*(x/L - 1)))/(exp(-slow) - exp(-fast))
domain: {box: {x: [0, L], y: [0, L]}}
equations: [u_x = eps*L*lap(u)]
boundary:
  - {where: x == 0, condition: u = A*cos(pi*y/L)}
  - {where: x == L, condition: u = 0}
  - {condition: dn(u) = 0}
reference: {exact: {u: exact}}
