# Timoshenko and Goodier's cantilever with a shear at its end, in plane stress.
coordinates: [x, y]
fields: [u, v]
parameters:
  L: ${log 1e-4 1e3}
  D: L*${log 0.01 0.3}
  E: ${log 1e6 4e11}
  nu: ${uniform 0.1 0.45}
  sxx: E/(1 - nu^2)*(u_x + nu*v_y)
  syy: E/(1 - nu^2)*(v_y + nu*u_x)
  sxy: E/(2*(1 + nu))*(u_y + v_x)
  I: D^3/12
  P: E*I/L^2*${log 1e-5 1e-2}
  exact_u: -P*y/(6*E*I)*((6*L - 3*x)*x + (2 + nu)*(y^2 - D^2/4))
  exact_v: P/(6*E*I)*(3*nu*y^2*(L - x) + (4 + 5*nu)*D^2*x/4 + (3*L - x)*x^2)
domain: {box: {x: [0, L], y: [-D/2, D/2]}}
equations:
  - div([sxx, sxy]) = 0
  - div([sxy, syy]) = 0
boundary:
  - {where: x == 0, condition: [u = exact_u, v = exact_v]}
  - {where: x == L, condition: [sxx = 0, sxy = P/(2*I)*(D^2/4 - y^2)]}
  - {condition: [syy = 0, sxy = 0]}
reference: {exact: {u: exact_u, v: exact_v}}
