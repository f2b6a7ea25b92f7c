name: layers
coordinates:
- x
time:
  t:
  - 0
  - 1
split:
  x: 2
  t: 2
domain:
  box:
    x:
    - 0
    - 1
equations:
- u_t = lap(u)/pi^2
boundary:
- condition: u = 0
initial:
- u = sin(pi*x)
outputs:
  middle:
    value: u
    at:
    - 0.5
reference:
  exact:
    u: exp(-t)*sin(pi*x)
training:
  tolerance: 0.0001
