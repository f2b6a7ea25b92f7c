# A disc driven at its rim, often near a resonance. The sums are the midpoint rule on Bessel's integral for J0.
coordinates: [x, y]
parameters:
  R: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  kR: ${one-of 2.404826 5.520078 8.653728 11.791534} + ${one-of -1 1}*${log 0.003 1}
  k: kR/R
  rim: sum(cos(kR*cos(pi*(n - 0.5)/24)), n, 1, 24)
  exact: A*sum(cos(k*x*cos(pi*(n - 0.5)/24) + k*y*sin(pi*(n - 0.5)/24)), n, 1, 24)/rim
domain: {ball: {center: [0, 0], radius: R}}
equations: [lap(u) + k^2*u = 0]
boundary: [{condition: u = A}]
reference: {exact: {u: exact}}
