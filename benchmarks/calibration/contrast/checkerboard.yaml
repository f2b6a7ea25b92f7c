# Kellogg's checkerboard, whose solution goes as r^m at the crossing.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  m: ${uniform 0.15 0.9}
  good: cot(m*pi/4)^2
  B: cot(m*pi/4)
  p: x + y
  q: y - x
  exact: A*(hypot(x, y)/L)^m*turn
subdomains:
  first: {shape: {box: {x: [0, L], y: [0, L]}}, parameters: {k: good, turn: "cos(m*atan2(q, p))"}}
  second: {shape: {box: {x: [-L, 0], y: [0, L]}}, parameters: {k: 1, turn: "B*sin(m*atan2(p, q))"}}
  third: {shape: {box: {x: [-L, 0], y: [-L, 0]}}, parameters: {k: good, turn: "-cos(m*atan2(-q, -p))"}}
  fourth: {shape: {box: {x: [0, L], y: [-L, 0]}}, parameters: {k: 1, turn: "-B*sin(m*atan2(-p, -q))"}}
equations: [div(k*grad(u)) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
