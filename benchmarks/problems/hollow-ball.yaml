# The potential of two charges, one in a cavity of a ball 12 km across and one outside it.
coordinates: [x, y, z]
domain:
  difference:
    - {ball: {center: [0, 0, 0], radius: 6000}}
    - {ball: {center: [1500, 0, 500], radius: 2000}, name: cavity}
parameters:
  exact: 1e4/sqrt((x - 1800)^2 + (y - 300)^2 + (z - 400)^2) - 3e4/sqrt((x + 7000)^2 + (y - 4000)^2 + z^2)
equations:
  - lap(u) = 0
boundary:
  - {where: cavity, condition: dn(u) = dn(exact)}
  - {condition: u = exact}
reference: {exact: {u: exact}}
