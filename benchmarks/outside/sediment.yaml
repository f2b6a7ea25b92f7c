# Seismology. A shear pulse rises through rock, and rings in 50 m of soft soil. In SI units.
#= error = 1e-4
coordinates: [z]
time: {t: [0, 2.5]}
parameters: {pulse: 0.01*exp(-((t - 0.5)/0.08)^2)}
subdomains:
  soil: {shape: {box: {z: [0, 50]}}, parameters: {rho: 1800, c: 200}}
  rock: {shape: {box: {z: [50, 250]}}, parameters: {rho: 2400, c: 1000}}
equations: ["rho*u_tt = diff(rho*c^2*u_z, z)"]
initial: [u = 0, u_t = 0]
boundary:
  - {where: z == 0, condition: u_z = 0}
  - {condition: "u_t + c*u_z = 2*diff(pulse, t)"}
reference: {file: sediment.csv}
