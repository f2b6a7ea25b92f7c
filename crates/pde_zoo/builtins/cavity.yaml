# Steady Navier-Stokes flow in a square under a sliding lid, at a Reynolds number of 100
# The problem NS2d-C of PINNacle.
name: cavity
coordinates: [x, y]
fields: [u, v, p]
parameters: {nu: 0.01}
domain: {box: {x: [0, 1], y: [0, 1]}}
equations:
  - u*u_x + v*u_y + p_x = nu*lap(u)
  - u*v_x + v*v_y + p_y = nu*lap(v)
  - u_x + v_y = 0
boundary:
  - {where: y == 1, condition: [u = 4*x*(1 - x), v = 0]}
  - {condition: [u = 0, v = 0]}
points:
  - {at: [0, 0], condition: p = 0}
