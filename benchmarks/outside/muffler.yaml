# Acoustics. The pressure a + ib of a 1,200 Hz tone in a flat expansion chamber, in SI units.
#= error = 1e-4
coordinates: [x, y]
fields: [a, b]
parameters: {k: 2*pi*1200/343}
domain:
  polygon: [[-0.15, 0], [0.55, 0], [0.55, 0.05], [0.4, 0.05], [0.4, 0.2], [0, 0.2], [0, 0.05], [-0.15, 0.05]]
equations: [lap(a) + k^2*a = 0, lap(b) + k^2*b = 0]
boundary:
  - {where: x == -0.15, condition: [dn(a) - k*b = 0, dn(b) + k*a = 2*k]}
  - {where: x == 0.55, condition: [dn(a) - k*b = 0, dn(b) + k*a = 0]}
  - {condition: [dn(a) = 0, dn(b) = 0]}
reference: {file: muffler.csv}
