# Enough subdomains that one process also solves by conjugate gradients.
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
split: {x: 6, y: 6}
parameters: {exact: 2 + sin(3*x + 2*y^2)}
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
net: {hidden: [8]}
sampling: {interior: 32, boundary: 8, interface: 8}
