# NAFEMS LE1. The stress at the corner D is finite: 92.7 MPa.
coordinates: [x, y]
fields: [u, v]
parameters:
  E: 210e9
  nu: 0.3
  P: 10e6
  sxx: E/(1 - nu^2)*(u_x + nu*v_y)
  syy: E/(1 - nu^2)*(v_y + nu*u_x)
  sxy: E/(2*(1 + nu))*(u_y + v_x)
domain:
  difference:
    - intersection:
        - {box: {x: [0, 4], y: [0, 4]}}
        - {polar: {center: [0, 0], radius: 1/sqrt((cos(theta)/3.25)^2 + (sin(theta)/2.75)^2)}, name: outer}
    - {polar: {center: [0, 0], radius: 1/sqrt((cos(theta)/2)^2 + sin(theta)^2)}, name: inner}
equations:
  - div([sxx, sxy]) = 0
  - div([sxy, syy]) = 0
boundary:
  - {where: x == 0, condition: [u = 0, sxy = 0]}
  - {where: y == 0, condition: [v = 0, sxy = 0]}
  - {where: outer, condition: [sxx*nx + sxy*ny = P*nx, sxy*nx + syy*ny = P*ny]}
  - {where: inner, condition: [sxx*nx + sxy*ny = 0, sxy*nx + syy*ny = 0]}
