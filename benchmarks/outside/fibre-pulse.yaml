# Optics. A Gaussian pulse a + ib narrows in a fibre, by the nonlinear Schroedinger equation.
#= error = 1e-4
coordinates: [s]
time: {z: [0, 2]}
fields: [a, b]
domain: {box: {s: [-10, 10]}}
periodic: [s]
equations:
  - a_z = -b_ss/2 - (a^2 + b^2)*b
  - b_z = a_ss/2 + (a^2 + b^2)*a
initial: [a = 1.8*exp(-s^2/2), b = 0]
reference: {file: fibre-pulse.csv}
