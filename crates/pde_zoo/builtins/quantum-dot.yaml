# The six lowest states of an electron in a parabolic quantum dot, whose energies are 1, 2, 2, 3, 3 and 3
name: quantum-dot
# Energies are in units of hbar*omega, and lengths in units of sqrt(hbar/(m*omega)).
coordinates: [x, y]
fields: [psi]
eigenvalue: {name: E, count: 6}
domain: {box: {x: [-6.5, 6.5], y: [-6.5, 6.5]}}
equations:
  - -lap(psi)/2 + (x^2 + y^2)/2*psi = E*psi
boundary:
  - {condition: psi = 0}
reference: {exact: {psi: exp(-(x^2 + y^2)/2)/sqrt(pi)}}
