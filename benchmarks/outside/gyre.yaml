# Oceanography. Munk's wind-driven gyre with its western boundary current, in SI units.
#= error = 1e-4
coordinates: [x, y]
fields: [psi]
parameters: {width: 5e6, height: 3e6, beta: 2e-11, A: 5e3, wind: 0.1, rho: 1025}
domain: {box: {x: [0, width], y: [0, height]}}
equations:
  - beta*psi_x - A*lap(lap(psi)) = -wind*pi/(rho*height)*sin(pi*y/height)
boundary:
  - {where: x == 0 or x == width, condition: [psi = 0, psi_x = 0]}
  - {condition: [psi = 0, psi_yy = 0]}
reference: {file: gyre.csv}
