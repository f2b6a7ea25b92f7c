# Steel and aluminium in series, with equilibrium spelt by diff. The stress is 100 MPa throughout.
coordinates: [x, y]
fields: [u, v]
parameters:
  nu: 0
  sxx: E/(1 - nu^2)*(u_x + nu*v_y)
  syy: E/(1 - nu^2)*(v_y + nu*u_x)
  sxy: E/(2*(1 + nu))*(u_y + v_x)
subdomains:
  steel: {shape: {box: {x: [0, 1], y: [0, 1]}}, parameters: {E: 200e9}}
  alu: {shape: {box: {x: [1, 2], y: [0, 1]}}, parameters: {E: 70e9}}
equations:
  - diff(sxx, x) + diff(sxy, y) = 0
  - diff(sxy, x) + diff(syy, y) = 0
boundary:
  - {where: x == 0, condition: [u = 0, v = 0]}
  - {where: x == 2, condition: [sxx = 100e6, sxy = 0]}
  - {condition: [syy = 0, sxy = 0]}
