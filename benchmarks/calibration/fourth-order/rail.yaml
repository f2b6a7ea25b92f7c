# Half of Hetenyi's beam on an elastic foundation, under a point load.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  EI: ${log 1e-4 1e6}
  P: ${log 1e-4 1e6}
  b: ${log 2 100}/L
  exact: P/(8*EI*b^3)*exp(-b*x)*(cos(b*x) + sin(b*x))
domain: {box: {x: [0, L]}}
equations: [EI*u_xxxx + 4*EI*b^4*u = 0]
boundary:
  - {where: x == 0, condition: [u_x = 0, EI*u_xxx = P/2]}
  - {condition: [u = exact, "u_x = diff(exact, x)"]}
reference: {exact: {u: exact}}
