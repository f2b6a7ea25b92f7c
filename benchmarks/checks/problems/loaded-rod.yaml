# So many ranges that the report's sliders move one at a time.
coordinates: [x]
ranges: {a: [0, 1], b: [0, 2], c: [-1, 1], d: [1, 3], left: [0, 1], right: [1, 2]}
domain: {box: {x: [0, 1]}}
equations: [-u_xx = a + b*x + c*x^2 + d*x^3]
boundary:
  - {where: x == 0, condition: u = left}
  - {condition: u = right}
outputs:
  middle: {value: u, at: [0.5]}
