# The same plate with wider ranges, over which its mean temperature changes by a factor of 130.
extends: plate.yaml
ranges:
  a: [0.1, 0.35]
  k: {from: 0.5, to: 4, scale: log}
  h: {from: 1, to: 50, scale: log}
  q: [1, 5]
  g: [0, 2]
