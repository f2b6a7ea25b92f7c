# A quarter of Lame's tube under inner pressure, in plane strain and up to nearly incompressible.
coordinates: [x, y]
fields: [u, v]
parameters:
  a: 5.093e-2
  b: a*(1 + 6.779e-2)
  mu: 7.764e8
  lam: mu*4.140e2
  P: mu*5.131e-4
  sxx: lam*(u_x + v_y) + 2*mu*u_x
  syy: lam*(u_x + v_y) + 2*mu*v_y
  sxy: mu*(u_y + v_x)
  stretch: P*a^2/(2*(b^2 - a^2))*(1/(lam + mu) + b^2/(mu*(x^2 + y^2)))
domain:
  difference:
    - intersection: [{ball: {center: [0, 0], radius: b}}, {box: {x: [0, 2*b], y: [0, 2*b]}}]
    - {ball: {center: [0, 0], radius: a}, name: bore}
equations:
  - div([sxx, sxy]) = 0
  - div([sxy, syy]) = 0
boundary:
  - {where: bore, condition: [sxx*nx + sxy*ny = -P*nx, sxy*nx + syy*ny = -P*ny]}
  - {where: x == 0, condition: [u = 0, sxy = 0]}
  - {where: y == 0, condition: [v = 0, sxy = 0]}
  - {condition: [sxx*nx + sxy*ny = 0, sxy*nx + syy*ny = 0]}
reference: {exact: {u: stretch*x, v: stretch*y}}
