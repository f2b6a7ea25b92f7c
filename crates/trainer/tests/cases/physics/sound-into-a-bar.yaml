# Pressure in a fluid and displacement in a solid, each of which ends where the other begins.
coordinates: [x]
fields: [p, w]
parameters: {omega: 2, E: 4}
subdomains:
  fluid: {shape: {box: {x: [0, 1]}}, fields: [p], equations: [p_xx + omega^2*p = 0]}
  bar: {shape: {box: {x: [1, 2]}}, fields: [w], equations: [E*w_xx + omega^2*w = 0]}
boundary:
  - {where: bar, condition: p_x = omega^2*w}
  - {where: fluid, condition: E*w_x = -p}
  - {where: x == 0, condition: p = -E*cos(1)*cos(2) + 2*sin(1)*sin(2)}
  - {condition: w = 0}
reference:
  exact:
    w: sin(x - 2)
    p: -E*cos(1)*cos(2*(x - 1)) - 2*sin(1)*sin(2*(x - 1))
