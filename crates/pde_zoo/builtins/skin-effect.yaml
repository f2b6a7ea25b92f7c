# Electromagnetics: alternating current crowds to the surface of a copper wire, at 50 kHz
name: skin-effect
coordinates: [r]
axisymmetric: r
fields: {E: complex}
parameters: {a: 1e-3, sigma: 5.8e7, mu: 4e-7*pi, omega: 2*pi*50e3, current: 1}
domain: {box: {r: [0, a]}}
equations:
  - lap(E) = i*omega*mu*sigma*E
boundary:
  # Ampere's law gives the magnetic field at the surface.
  - {condition: dn(E) = i*omega*mu*current/(2*pi*a)}
outputs:
  # The impedance of a metre is k*J0(k*a)/(2*pi*a*sigma*J1(k*a)), with k^2 = -i*omega*mu*sigma: 0.01078945 + 0.00911474*i ohms.
  resistance: {integral: sigma*abs(E)^2/current^2}
  reactance: {value: imag(E)/current, at: [a]}
