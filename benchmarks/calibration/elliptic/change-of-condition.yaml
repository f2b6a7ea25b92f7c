# Motz's singularity, where a straight wall turns from fixed to insulated.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  T0: ${one-of 0 293.15}
  a: ${uniform 0.3 2}
  c: ${uniform -0.5 0.5}
  r: hypot(x, y)/L
  exact: T0*A + A*(sqrt(r)*cos(atan2(y, x)/2) + c*r^1.5*cos(1.5*atan2(y, x)))
domain: {box: {x: [-a*L, L], y: [0, L]}}
equations: [lap(u) = 0]
boundary:
  - {where: y == 0 and x < 0, condition: u = T0*A}
  - {where: y == 0, condition: dn(u) = 0}
  - {condition: u = exact}
reference: {exact: {u: exact}}
