# One cell of Taylor and Green's decaying vortices.
coordinates: [x, y]
time: {t: [0, end]}
fields: [u, v, p]
parameters:
  L: ${log 1e-4 1e3}
  U: ${log 1e-3 10}
  rho: ${log 1 1000}
  nu: U*L/${log 2 50}
  end: L/U*${uniform 0.3 1.5}
  speed: U*exp(-2*nu*t/L^2)
  exact_u: speed*sin(x/L)*cos(y/L)
  exact_v: -speed*cos(x/L)*sin(y/L)
  exact_p: rho*speed^2*(cos(2*x/L) + cos(2*y/L))/4
domain: {box: {x: [0, pi*L], y: [0, pi*L]}}
equations:
  - u_t + u*u_x + v*u_y + p_x/rho = nu*lap(u)
  - v_t + u*v_x + v*v_y + p_y/rho = nu*lap(v)
  - u_x + v_y = 0
initial: [u = exact_u, v = exact_v]
boundary: [{condition: [u = exact_u, v = exact_v]}]
points: [{at: [0, pi*L/2], condition: p = 0}]
reference: {exact: {u: exact_u, v: exact_v, p: exact_p}}
