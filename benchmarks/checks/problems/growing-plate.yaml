# A plate whose width and cooling both range, so that the report's sliders move its shape and its values.
coordinates: [x, y]
fields: [T]
ranges: {width: [1, 2], h: {from: 1, to: 10, scale: log}}
domain: {box: {x: [0, width], y: [0, 1]}}
equations: [lap(T) = 0]
boundary:
  - {where: x == 0, condition: T = 2 + cos(pi*y)}
  - {where: nx > 0.5, condition: -dn(T) = h*T}
  - {condition: dn(T) = 0}
outputs:
  heat: {integral: dn(T), over: x == 0}
  average: {mean: T}
