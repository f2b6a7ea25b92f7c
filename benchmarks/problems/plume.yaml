# A pollutant in a river 2 km long, carried at a Peclet number of 400.
coordinates: [x, y]
fields: [c]
domain: {box: {x: [0, 2000], y: [0, 400]}}
parameters:
  speed: 6*(y/400)*(1 - y/400)
  source: 1e-3*exp(-((x - 300)^2 + (y - 120)^2)/40^2)
equations:
  - speed*c_x + 2e-4*c = 5*lap(c) + source
boundary:
  - {where: x == 0, condition: c = 0}
  - {condition: dn(c) = 0}
reference: fem
