# Circular waves from two points outside a pentagon, which is about ten wavelengths across.
coordinates: [x, y]
domain:
  polygon: [[0, -1], [1, -0.3], [0.6, 0.9], [-0.6, 0.9], [-1, -0.3]]
parameters:
  k: 30
  r: sqrt((x - 1.3)^2 + (y - 1)^2)
  s: sqrt((x + 1.2)^2 + (y + 1.1)^2)
  exact: cos(k*r)/sqrt(r) + sin(0.7*k*s)/s
equations:
  - lap(u) = lap(exact)
boundary:
  - {condition: u = exact}
reference: {exact: {u: exact}}
