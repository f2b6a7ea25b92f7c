# Two modes of a rectangular membrane.
coordinates: [x, y]
time: {t: [0, end]}
parameters:
  a: ${log 1e-4 1e3}
  b: a*${uniform 0.5 1}
  A: ${log 1e-4 1e6}
  c: ${log 1 1000}
  share: ${uniform 0.1 0.6}
  end: a/c*${uniform 0.5 2}
  exact: A*sin(pi*y/b)*(sin(pi*x/a)*cos(c*pi*hypot(1/a, 1/b)*t) + share*sin(2*pi*x/a)*cos(c*pi*hypot(2/a, 1/b)*t))
domain: {box: {x: [0, a], y: [0, b]}}
equations: [u_tt = c^2*lap(u)]
initial: [u = exact, u_t = 0]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
