# Half of Williams's field round the tip of an opening crack, in plane stress.
coordinates: [x, y]
fields: [u, v]
parameters:
  L: ${log 1e-4 1e3}
  a: L*${uniform 0.4 2}
  E: ${log 1e6 4e11}
  nu: ${uniform 0.1 0.45}
  sxx: E/(1 - nu^2)*(u_x + nu*v_y)
  syy: E/(1 - nu^2)*(v_y + nu*u_x)
  sxy: E/(2*(1 + nu))*(u_y + v_x)
  angle: atan2(y, x)
  size: ${log 1e-5 1e-2}*sqrt(L*hypot(x, y))*((3 - nu)/(1 + nu) - cos(angle))
  exact_u: size*cos(angle/2)
  exact_v: size*sin(angle/2)
domain: {box: {x: [-a, L], y: [0, L]}}
equations:
  - div([sxx, sxy]) = 0
  - div([sxy, syy]) = 0
boundary:
  - {where: y == 0 and x < 0, condition: [syy = 0, sxy = 0]}
  - {where: y == 0, condition: [v = 0, sxy = 0]}
  - {condition: [u = exact_u, v = exact_v]}
reference: {exact: {u: exact_u, v: exact_v}}
