# Plasma physics. The Grad-Shafranov equation with exponential profiles, on its lower branch.
#= error = 1e-5
coordinates: [r, z]
fields: [psi]
domain: {ball: {center: [3, 0], radius: 1}}
equations:
  - r*diff(psi_r/r, r) + psi_zz = -1.5*(0.6*(r/3)^2 + 0.4)*exp(psi)
boundary: [{condition: psi = 0}]
reference: {file: tokamak.csv}
