# A thin wire, off centre in an earthed tube. Its image is at the distance `image`.
coordinates: [x, y]
parameters:
  R: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  e: R*${uniform 0.1 0.7}
  a: R*${log 1e-3 0.1}
  s: (R^2 - a^2 - e^2)/e
  image: (s + sqrt(s^2 - 4*a^2))/2
  charge: a^2/image
  potential: log(((x - image)^2 + y^2)/((x - charge)^2 + y^2))
  on_wire: 2*log((image - a)/(a - charge))
  on_tube: 2*log((image - R + e)/(R - e - charge))
  exact: A*(potential - on_tube)/(on_wire - on_tube)
domain:
  difference:
    - {ball: {center: [-e, 0], radius: R}}
    - {ball: {center: [0, 0], radius: a}, name: wire}
equations: [lap(u) = 0]
boundary: [{where: wire, condition: u = A}, {condition: u = 0}]
reference: {exact: {u: exact}}
