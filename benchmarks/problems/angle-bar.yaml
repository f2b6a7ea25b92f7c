# Prandtl's stress function for the torsion of a 60 mm x 40 mm x 10 mm steel angle, in SI units.
coordinates: [x, y]
domain:
  polygon: [[0, 0], [0.06, 0], [0.06, 0.01], [0.01, 0.01], [0.01, 0.04], [0, 0.04]]
equations:
  - lap(u) = -2*80e9*0.01
boundary:
  - {condition: u = 0}
reference: fem
