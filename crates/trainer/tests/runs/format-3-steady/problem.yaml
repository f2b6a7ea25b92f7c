name: steady
coordinates:
- x
subdomains:
  left:
    shape:
      box:
        x:
        - 0
        - 0.4
  right:
    shape:
      box:
        x:
        - 0.4
        - 1
parameters:
  exact: tanh(20*(x - 0.6))
equations:
- u_xx - u^3 = exact_xx - exact^3
boundary:
- condition: u = exact
reference:
  exact:
    u: exact
