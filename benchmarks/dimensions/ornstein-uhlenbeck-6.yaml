# Kolmogorov's backward equation of an Ornstein-Uhlenbeck process.
coordinates: [x1, x2, x3, x4, x5, x6]
time: {t: [0, 1]}
domain: {box: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]]}
parameters:
  q: 4 + (1 - exp(-2*t))/2
  exact: (4/q)^3*exp(-(x1^2 + x2^2 + x3^2 + x4^2 + x5^2 + x6^2)*exp(-2*t)/(2*q))
equations: [u_t = lap(u)/2 - (x1*u_x1 + x2*u_x2 + x3*u_x3 + x4*u_x4 + x5*u_x5 + x6*u_x6)]
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
