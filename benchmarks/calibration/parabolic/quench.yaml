# The face of a thick wall is suddenly made hot.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  D: ${log 1e-7 1}
  T0: ${one-of 0 293.15}
  rise: ${log 1 100}
  end: L^2/D*${log 1e-3 0.1}
  depth: 2*sqrt(D*t)
  exact: T0 + rise*sum(cos(n*pi)*(erfc((2*n*L + x)/depth) + erfc((2*(n + 1)*L - x)/depth)), n, 0, 2)
domain: {box: {x: [0, L]}}
equations: [u_t = D*u_xx]
initial: [u = T0]
boundary: [{where: x == 0, condition: u = T0 + rise}, {condition: dn(u) = 0}]
reference: {exact: {u: exact}}
