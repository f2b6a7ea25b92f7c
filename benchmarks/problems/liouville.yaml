# A nonlinear equation on a triangle, with a nonlinear condition on one side.
coordinates: [x, y]
domain:
  polygon: [[0.2, 0], [3, 0], [0.8, 2.5]]
parameters:
  exact: log(8/(1 + x^2 + y^2)^2)
equations:
  - lap(u) + exp(u) = 0
boundary:
  - {where: y == 0, condition: dn(u) + u^3 = dn(exact) + exact^3}
  - {condition: u = exact}
reference: {exact: {u: exact}}
