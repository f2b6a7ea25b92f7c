# Acoustics: a plane wave scatters off a soft cylinder, inside an absorbing boundary
name: scattering
coordinates: [x, y]
fields: {p: complex}
parameters: {k: 5, R: 3}
domain:
  difference:
    - {ball: {center: [0, 0], radius: R}, name: far}
    - {ball: {center: [0, 0], radius: 1}, name: cylinder}
equations:
  - lap(p) + k^2*p = 0
boundary:
  - {where: cylinder, condition: p = -exp(i*k*x)}
  - {where: far, condition: dn(p) = (i*k - 1/(2*R))*p}
outputs:
  # A series of Hankel functions with the same boundary conditions gives 1.095315.
  behind: {value: abs(p), at: [2, 0]}
