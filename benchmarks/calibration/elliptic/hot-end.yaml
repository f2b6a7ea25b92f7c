# A strip with one hot end, so that the boundary values jump at two corners.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  T0: ${one-of 0 293.15}
  rise: ${log 1 100}
  H: L*${log 0.4 4}
  exact: T0 + rise*2/pi*atan2(sin(pi*x/L), sinh(pi*y/L))
domain: {box: {x: [0, L], y: [0, H]}}
equations: [lap(u) = 0]
boundary:
  - {where: y == 0, condition: u = T0 + rise}
  - {where: y == H, condition: u = exact}
  - {condition: u = T0}
reference: {exact: {u: exact}}
