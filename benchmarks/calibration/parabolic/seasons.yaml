# The damped wave that a periodic surface temperature sends into the ground.
coordinates: [x]
time: {t: [0, end]}
parameters:
  d: ${log 1e-4 1e3}
  L: d*${log 2 20}
  omega: ${log 1e-7 10}
  end: 2*pi/omega*${uniform 0.5 5}
  T0: ${one-of 0 293.15}
  exact: T0 + 10*exp(-x/d)*cos(omega*t - x/d)
domain: {box: {x: [0, L]}}
equations: [u_t = omega*d^2/2*u_xx]
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
