# Convection with a source, and the layer at its outflow.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  Pe: ${log 10 1e5}
  exact: A*(x/L - (exp(Pe*(x/L - 1)) - exp(-Pe))/(1 - exp(-Pe)))
domain: {box: {x: [0, L]}}
equations: [u_x - L/Pe*u_xx = A/L]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
