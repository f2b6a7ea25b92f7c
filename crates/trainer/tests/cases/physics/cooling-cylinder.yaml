# A rule for all the rest must not reach the axis. The solution is a spreading Gaussian.
coordinates: [r, z]
axisymmetric: r
time: {t: [0.1, 0.3]}
parameters: {exact: exp(-(r^2 + z^2)/(4*t))/t^1.5}
domain: {box: {r: [0, 1], z: [0, 1]}}
equations: [u_t = lap(u)]
boundary: [{condition: u = (r > 0)*exact}]
initial: [u = exact]
outputs: {centre: {value: u, at: [0, 0.5], times: {count: 3}}}
reference: {exact: {u: exact}}
