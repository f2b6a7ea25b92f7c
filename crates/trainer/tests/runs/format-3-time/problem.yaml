name: time
coordinates:
- x
time:
  t:
  - 0
  - 1
split:
  t: 4
domain:
  box:
    x:
    - 0
    - 1
parameters:
  exact: sin(pi*x)*cos(3*t)
equations:
- u_t - u_xx + u^3 = exact_t - exact_xx + exact^3
initial:
- u = exact
boundary:
- condition: u = 0
reference:
  exact:
    u: exact
