# A hot spot in a silicon die that is cooled under part of its base. Lengths are micrometres, in SI units.
coordinates: [x, y]
fields: [T]
domain: {box: {x: [0, 300e-6], y: [0, 80e-6]}}
equations:
  - div(148*grad(T)) = 0
boundary:
  - {where: y == 0 and x < 120e-6, condition: T = 0}
  - {where: y == 80e-6, condition: 148*dn(T) = 5e7*exp(-((x - 210e-6)/15e-6)^2)}
  - {condition: dn(T) = 0}
reference: fem
