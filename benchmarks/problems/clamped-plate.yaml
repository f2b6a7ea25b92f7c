# A fourth-order equation on a three-lobed plate.
coordinates: [x, y]
fields: [w]
domain:
  polar: {center: [0, 0], radius: 1 + 0.2*cos(3*theta)}
parameters:
  exact: exp(sin(2*x + y))/(2 + x*y)
equations:
  - lap(lap(w)) = lap(lap(exact))
boundary:
  - {condition: [w = exact, dn(w) = dn(exact)]}
reference: {exact: {w: exact}}
