# The two leading singular functions of a corner whose inner angle is 2*a.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  a: ${uniform 1.75 3.05}
  c: ${uniform -1 1}
  m: pi/(2*a)
  r: hypot(x, y)/L
  exact: A*(r^m*cos(m*atan2(y, x)) + c*r^(2*m)*sin(2*m*atan2(y, x)))
domain:
  polygon: [[0, 0], [L*cos(a), -L*sin(a)], [L*cos(a), -1.2*L], [L, -1.2*L], [L, 1.2*L], [L*cos(a), 1.2*L], [L*cos(a), L*sin(a)]]
equations: [lap(u) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
