# The slowest mode of a thin fin that is cooled on both faces.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  d: L*${log 2e-3 0.1}
  m: ${log 0.5 6}/L
  k: ${log 1 400}
  h: k*m*tan(m*d)
  T0: ${one-of 0 293.15}
  rise: ${log 1 100}
  exact: T0 + rise*cos(m*y)*cosh(m*(L - x))/cosh(m*L)
domain: {box: {x: [0, L], y: [-d, d]}}
equations: [div(k*grad(u)) = 0]
boundary:
  - {where: x == 0, condition: u = T0 + rise*cos(m*y)}
  - {where: x == L, condition: dn(u) = 0}
  - {condition: -k*dn(u) = h*(u - T0)}
reference: {exact: {u: exact}}
