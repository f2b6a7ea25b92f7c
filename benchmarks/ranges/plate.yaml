# A heated plate with a cooled hole. Five things vary: the hole's radius, the conductivity along the plate, the cooling,
# the source, and the flux through the right end.
coordinates: [x, y]
fields: [T]
ranges:
  a: [0.1, 0.3]
  k: {from: 1, to: 4, scale: log}
  h: {from: 2, to: 20, scale: log}
  q: [2, 4]
  g: [0.5, 1.5]
domain: {difference: [{box: {x: [0, 2], y: [0, 1]}}, {name: hole, ball: {center: [1, 0.5], radius: a}}]}
equations: [-k*T_xx - T_yy = q]
boundary:
  - {where: x == 0, condition: T = 0}
  - {where: x == 2, condition: k*dn(T) = g}
  - {where: hole, condition: -(k*T_x*nx + T_y*ny) = h*T}
  - {condition: dn(T) = 0}
outputs:
  mean: {mean: T}
training: {tolerance: 1e-3}
