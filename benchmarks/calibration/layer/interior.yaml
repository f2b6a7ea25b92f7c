# Two streams meet, with a layer between them that no formula of the problem places.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  a: L*${uniform 0.3 2}
  d: L*${log 1e-3 0.1}
  exact: A*(erf(x/d) + erf(a/d))/(erf(L/d) + erf(a/d))
domain: {box: {x: [-a, L]}}
equations: [d^2*u_xx + 2*x*u_x = 0]
boundary: [{where: x < 0, condition: u = 0}, {condition: u = A}]
reference: {exact: {u: exact}}
