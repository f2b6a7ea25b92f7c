# The flow between a turning cylinder and a fixed one round it.
coordinates: [x, y]
fields: [u, v, p]
parameters:
  L: ${log 1e-4 1e3}
  U: ${log 1e-3 10}
  rho: ${log 1 1000}
  b: L*${uniform 1.3 3}
  mu: rho*U*L/${log 1 50}
  A: -U*L/(b^2 - L^2)
  B: -A*b^2
  s: x^2 + y^2
  exact_u: -y*(A + B/s)
  exact_v: x*(A + B/s)
  exact_p: rho*(A^2*(s - L^2)/2 + A*B*log(s/L^2) - B^2*(1/s - 1/L^2)/2)
domain:
  difference:
    - {ball: {center: [0, 0], radius: b}}
    - {ball: {center: [0, 0], radius: L}, name: rotor}
equations:
  - rho*(u*u_x + v*u_y) + p_x = mu*lap(u)
  - rho*(u*v_x + v*v_y) + p_y = mu*lap(v)
  - u_x + v_y = 0
boundary: [{where: rotor, condition: [u = -U*y/L, v = U*x/L]}, {condition: [u = 0, v = 0]}]
points: [{at: [L, 0], condition: p = 0}]
reference: {exact: {u: exact_u, v: exact_v, p: exact_p}}
