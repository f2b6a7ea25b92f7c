# A vector field in time, with an output that is a curve
name: shaken-sheet
coordinates: [x, y]
time: {t: [0, 2]}
fields: {u: vector}
domain: {box: {x: [0, 2], y: [0, 1]}}
equations: [u_t = lap(u)]
boundary:
  - {where: x == 0, condition: u = 0}
  - {where: x == 2, condition: [u.x = 0.01*(0.5 - y)*sin(t)^2, u.y = 0.02*sin(t)^2]}
  - {condition: dn(u) = 0}
initial: [u = 0]
outputs:
  lift: {value: u.y, at: [1, 0.5], times: {count: 11}}
