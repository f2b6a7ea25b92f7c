# Biology. Keller and Segel's cells, with logistic growth, gather into peaks.
#= error = 1e-4
coordinates: [x]
time: {t: [0, 30]}
fields: [n, c]
domain: {box: {x: [0, 15]}}
equations:
  - n_t = diff(n_x - 5*n*c_x, x) + n*(1 - n)
  - c_t = c_xx + n - c
initial: [n = 1, c = 1 + 0.1*exp(-x^2)]
boundary: [{condition: [n_x = 0, c_x = 0]}]
reference: {file: chemotaxis.csv}
