# Two modes of a simply supported beam.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  c: ${log 0.1 100}
  share: ${uniform 0.05 0.5}
  k: pi/L
  end: ${uniform 1 8}/(c*k^2)
  exact: A*(sin(k*x)*cos(c*k^2*t) + share*sin(2*k*x)*cos(4*c*k^2*t))
domain: {box: {x: [0, L]}}
equations: [u_tt + c^2*u_xxxx = 0]
initial: [u = exact, u_t = 0]
boundary: [{condition: [u = 0, u_xx = 0]}]
reference: {exact: {u: exact}}
