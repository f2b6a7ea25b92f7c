# A wall is suddenly set moving, and drags the fluid between it and a fixed one.
coordinates: [y]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  U: ${log 1e-3 10}
  nu: ${log 1e-6 1e-2}
  end: L^2/nu*${log 0.01 1}
  depth: 2*sqrt(nu*t)
  exact: U*sum(erfc((2*n*L + y)/depth) - erfc((2*(n + 1)*L - y)/depth), n, 0, 6)
domain: {box: {y: [0, L]}}
equations: [u_t = nu*u_yy]
initial: [u = 0]
boundary: [{where: y == 0, condition: u = U}, {condition: u = 0}]
reference: {exact: {u: exact}}
