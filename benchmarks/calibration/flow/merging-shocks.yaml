# The Cole-Hopf solution of Burgers's equation in which one front overtakes another.
coordinates: [x]
time: {t: [0, L/U]}
parameters:
  L: ${log 1e-4 1e3}
  U: ${log 1e-3 10}
  nu: U*L*${log 3e-3 0.05}
  fast: exp(-U*(x + 0.15*L - U*t/2)/(2*nu))
  slow: exp(-0.4*U*(x - 0.2*U*t)/(2*nu))
  exact: U*(fast + 0.4*slow)/(1 + fast + slow)
domain: {box: {x: [-0.6*L, 0.7*L]}}
equations: [u_t + u*u_x = nu*u_xx]
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
