# Least squares on the exact model gives 0.5013 +- 0.0053.
time: {t: [0, 2]}
unknowns: {rate: {start: 1, min: 0}, amount: 1}
equations: [u_t = -rate*u]
initial: [u = amount]
data:
  table: |
    t, u
    0.2, 2.717
    0.4, 2.4536
    0.6, 2.2353
    0.8, 2.0131
    1, 1.8089
    1.2, 1.6537
    1.4, 1.5158
    1.6, 1.3669
    1.8, 1.2056
    2, 1.0783
