# Kovasznay's wake behind a grid.
coordinates: [x, y]
fields: [u, v, p]
parameters:
  L: ${log 1e-4 1e3}
  U: ${log 1e-3 10}
  rho: ${log 1 1000}
  Re: ${log 5 100}
  mu: rho*U*L/Re
  m: Re/2 - sqrt(Re^2/4 + 4*pi^2)
  exact_u: U*(1 - exp(m*x/L)*cos(2*pi*y/L))
  exact_v: U*m/(2*pi)*exp(m*x/L)*sin(2*pi*y/L)
  exact_p: rho*U^2*(1 - exp(2*m*x/L))/2
domain: {box: {x: [-0.5*L, L], y: [-0.5*L, 0.5*L]}}
equations:
  - rho*(u*u_x + v*u_y) + p_x = mu*lap(u)
  - rho*(u*v_x + v*v_y) + p_y = mu*lap(v)
  - u_x + v_y = 0
boundary: [{condition: [u = exact_u, v = exact_v]}]
points: [{at: [0, 0], condition: p = 0}]
reference: {exact: {u: exact_u, v: exact_v, p: exact_p}}
