# Laplace's equation on the unit square with one hot edge, cut at x = 0.46
name: poisson2d
coordinates: [x, y]
subdomains:
  left: {shape: {box: {x: [0, 0.46], y: [0, 1]}}}
  right: {shape: {box: {x: [0.46, 1], y: [0, 1]}}}
equations:
  - lap(u) = 0
boundary:
  - {where: y == 0, condition: u = 1}
  - {condition: u = 0}
reference:
  exact:
    # The sum over k = pi, 3 pi, ... of 4/k sin(k x) sinh(k (1 - y))/sinh(k), in a form that cannot overflow.
    u: >-
      sum(4/((2*n - 1)*pi) * sin((2*n - 1)*pi*x) * exp(-(2*n - 1)*pi*y)
      * (1 - exp(-2*(2*n - 1)*pi*(1 - y))) / (1 - exp(-2*(2*n - 1)*pi)), n, 1, 400)
