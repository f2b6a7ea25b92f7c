# A quarter of Kirsch's plate with a hole, under tension, in plane stress.
coordinates: [x, y]
fields: [u, v]
parameters:
  L: ${log 1e-4 1e3}
  a: L*${log 0.05 0.5}
  E: ${log 1e6 4e11}
  nu: ${uniform 0.1 0.45}
  sxx: E/(1 - nu^2)*(u_x + nu*v_y)
  syy: E/(1 - nu^2)*(v_y + nu*u_x)
  sxy: E/(2*(1 + nu))*(u_y + v_x)
  strain: ${log 1e-5 1e-2}
  kappa: (3 - nu)/(1 + nu)
  r: hypot(x, y)/a
  angle: atan2(y, x)
  size: strain*a*(1 + nu)/4
  exact_u: size*(r*(kappa + 1)*cos(angle) + 2/r*((1 + kappa)*cos(angle) + cos(3*angle)) - 2/r^3*cos(3*angle))
  exact_v: size*(r*(kappa - 3)*sin(angle) + 2/r*((1 - kappa)*sin(angle) + sin(3*angle)) - 2/r^3*sin(3*angle))
domain:
  difference:
    - {box: {x: [0, L], y: [0, L]}}
    - {ball: {center: [0, 0], radius: a}, name: hole}
equations:
  - div([sxx, sxy]) = 0
  - div([sxy, syy]) = 0
boundary:
  - {where: hole, condition: [sxx*nx + sxy*ny = 0, sxy*nx + syy*ny = 0]}
  - {where: x == 0, condition: [u = 0, sxy = 0]}
  - {where: y == 0, condition: [v = 0, sxy = 0]}
  - {condition: [u = exact_u, v = exact_v]}
reference: {exact: {u: exact_u, v: exact_v}}
