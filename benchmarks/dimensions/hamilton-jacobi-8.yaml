# A viscous Hamilton-Jacobi equation.
coordinates: [x1, x2, x3, x4, x5, x6, x7, x8]
time: {t: [0, 1]}
domain: {box: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]]}
parameters:
  exact: (x1^2 + x2^2 + x3^2 + x4^2 + x5^2 + x6^2 + x7^2 + x8^2)/(2 + 4*t) + 4*log(1 + 2*t)
equations:
  - u_t = lap(u) - dot(grad(u), grad(u))
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
