# YAML reads this as rho = 7 and a key 800.
coordinates: [x]
domain: {box: {x: [0, 1]}}
parameters: {rho: 7,800, k: 1,38}
equations: [k*u_xx = rho]
boundary: [{condition: u = 0}]
