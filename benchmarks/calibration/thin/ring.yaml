# Heat runs round a thin ring, from the side where it enters to the side where it leaves.
coordinates: [x, y]
parameters:
  b: ${log 1e-4 1e3}
  a: b*(1 - ${log 0.02 0.3})
  q: ${log 1e-4 1e6}
  exact: q*b^2/(b^2 - a^2)*x*(1 + a^2/(x^2 + y^2))
domain:
  difference:
    - {ball: {center: [0, 0], radius: b}}
    - {ball: {center: [0, 0], radius: a}, name: bore}
equations: [lap(u) = 0]
boundary: [{where: bore, condition: dn(u) = 0}, {condition: dn(u) = q*x/b}]
points: [{at: [0, b], condition: u = 0}]
reference: {exact: {u: exact}}
