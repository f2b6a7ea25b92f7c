# A string that is plucked at its middle, whose kink travels.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  c: ${log 1 1000}
  end: L/c*${uniform 0.3 2}
  exact: A/pi*(asin(sin(pi*(x - c*t)/L)) + asin(sin(pi*(x + c*t)/L)))
domain: {box: {x: [0, L]}}
equations: [u_tt = c^2*u_xx]
initial: [u = A*(1 - abs(2*x/L - 1)), u_t = 0]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
