# Hartmann's channel flow, and the magnetic field that it induces.
coordinates: [y]
fields: [u, b]
parameters:
  L: ${log 1e-4 1e3}
  G: ${log 1e-4 1e6}
  Ha: ${log 3 3000}
  upper: exp(Ha*(y/L - 1))/(1 - exp(-2*Ha))
  lower: exp(-Ha*(y/L + 1))/(1 - exp(-2*Ha))
domain: {box: {y: [-L, L]}}
equations: [L^2*u_yy + Ha*L*b_y = -G, L^2*b_yy + Ha*L*u_y = 0]
boundary: [{condition: [u = 0, b = 0]}]
reference: {exact: {u: G/Ha*(1/tanh(Ha) - upper - lower), b: G/Ha*(upper - lower - y/L)}}
