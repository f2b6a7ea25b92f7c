# Poisson's equation on an L, whose inner corner makes the gradient infinite.
coordinates: [x, y]
domain:
  polygon: [[0, 0], [1, 0], [1, -1], [-1, -1], [-1, 1], [0, 1]]
equations:
  - -lap(u) = 1
boundary:
  - {condition: u = 0}
reference: fem
