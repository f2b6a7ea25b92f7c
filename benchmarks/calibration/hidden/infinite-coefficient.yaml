# A rod whose rate of absorption is infinite at its insulated end.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  power: ${uniform 1.1 1.8}
  s: x/L
  exact: A*(1 + s^power)
domain: {box: {x: [0, L]}}
equations: [L^2*u_xx = power*(power - 1)*s^(power - 2)/(1 + s^power)*u]
boundary: [{where: x == 0, condition: dn(u) = 0}, {condition: u = 2*A}]
reference: {exact: {u: exact}}
