# A puff that drifts, spreads and decays.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  end: ${log 1e-3 1e4}
  w: L*${log 0.02 0.2}
  D: w^2/end*${log 0.03 3}
  b: L/end*${uniform 0.2 0.8}
  k: ${log 0.1 3}/end
  exact: A*w/sqrt(w^2 + 4*D*t)*exp(-(x - b*t)^2/(w^2 + 4*D*t) - k*t)
domain: {box: {x: [-0.4*L, L]}}
equations: [u_t + b*u_x = D*u_xx - k*u]
initial: [u = A*exp(-(x/w)^2)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
