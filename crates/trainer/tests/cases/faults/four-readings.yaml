# The manual's example. Least squares on the exact model gives 0.4996 +- 0.0068.
time: {t: [0, 2]}
unknowns: {rate: {start: 1, min: 0}, amount: 1}
equations: [u_t = -rate*u]
initial: [u = amount]
data:
  table: |
    t, u
    0.5, 2.34
    1, 1.81
    1.5, 1.43
    2, 1.1
