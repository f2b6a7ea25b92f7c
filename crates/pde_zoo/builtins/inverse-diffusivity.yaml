# Finds a diffusivity, which is 1, from ten observations at the last time
name: inverse-diffusivity
coordinates: [x]
time: {t: [0, 1]}
unknowns: {C: {start: 2, min: 0}}
domain: {box: {x: [-1, 1]}}
equations:
  - u_t - C*u_xx = (pi^2 - 1)*exp(-t)*sin(pi*x)
boundary:
  - {condition: u = 0}
initial:
  - u = sin(pi*x)
data:
  # The exact solution, without noise. Your own would be `file: measured.csv`.
  table: |
    x, t, u
    -1, 1, 0
    -0.777777777778, 1, -0.236468346643
    -0.555555555556, 1, -0.362290525839
    -0.333333333333, 1, -0.318592941584
    -0.111111111111, 1, -0.125822179196
    0.111111111111, 1, 0.125822179196
    0.333333333333, 1, 0.318592941584
    0.555555555556, 1, 0.362290525839
    0.777777777778, 1, 0.236468346643
    1, 1, 0
reference: {exact: {u: exp(-t)*sin(pi*x)}}
