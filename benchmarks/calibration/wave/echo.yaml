# D'Alembert's solution for a pulse that parts, and is reflected by two fixed ends.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  c: ${log 0.1 3e8}
  end: L/c*${uniform 0.5 2}
  w: L*${log 0.04 0.15}
  a: L*${uniform 0.3 0.7}
  rightwards: sum(exp(-((x - c*t - a + 2*n*L)/w)^2) - exp(-((x - c*t + a + 2*n*L)/w)^2), n, -2, 2)
  leftwards: sum(exp(-((x + c*t - a + 2*n*L)/w)^2) - exp(-((x + c*t + a + 2*n*L)/w)^2), n, -2, 2)
  exact: A*(rightwards + leftwards)/2
domain: {box: {x: [0, L]}}
equations: [u_tt = c^2*u_xx]
initial: [u = exact, u_t = 0]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
