# The lowest modes of a rectangular membrane
name: drum
coordinates: [x, y]
domain: {box: {x: [0, 1.5], y: [0, 1]}}
eigenvalue: {name: lam, count: 5}
equations: [-lap(u) = lam*u]
boundary: [{condition: u = 0}]
