# The lower branch of Bratu's problem, up to near its fold at c = 1.1997.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  c: ${uniform 0.3 1.12}
  exact: 2*log(cosh(c)/cosh(c*x/L))
domain: {box: {x: [-L, L]}}
equations: [L^2*u_xx + 2*(c/cosh(c))^2*exp(u) = 0]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
