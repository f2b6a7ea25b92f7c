# The first 50 modes of an L-shaped drum. ../ngsolve_modes.py compares them with NGSolve's.
coordinates: [x, y]
domain: {polygon: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
eigenvalue: {name: lam, count: 50}
equations: [-lap(u) = lam*u]
boundary: [{condition: u = 0}]
