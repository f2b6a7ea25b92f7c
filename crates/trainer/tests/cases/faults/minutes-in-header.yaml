# The table is in minutes and the problem in seconds.
time: {t: [0, 600]}
unknowns: {r: {start: 0.1, min: 0}}
equations: [u_t = -r*u]
initial: [u = 1]
data:
  table: |
    t (min), u
    2, 0.5488
    4, 0.3012
    6, 0.1653
    10, 0.0498
