# Levy's plate, with two sides clamped and two simply supported.
coordinates: [x, y]
parameters:
  a: ${log 1e-4 1e3}
  b: a*${log 0.2 3}
  D: ${log 1e-4 1e6}
  q: ${log 1e-4 1e6}
  k: pi/a
  c: k*b
  exact: q/(D*k^4)*sin(k*x)*(1 + (k*y*sinh(k*y)*sinh(c) - (sinh(c) + c*cosh(c))*cosh(k*y))/(c + sinh(c)*cosh(c)))
domain: {box: {x: [0, a], y: [-b, b]}}
equations: [D*lap(lap(u)) = q*sin(k*x)]
boundary:
  - {where: x == 0 or x == a, condition: [u = 0, u_xx = 0]}
  - {condition: [u = 0, dn(u) = 0]}
reference: {exact: {u: exact}}
