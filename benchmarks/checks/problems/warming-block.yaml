# A solid in time, with a solution that few cells hold exactly
name: warming-block
coordinates: [x, y, z]
time: {t: [0, 1]}
fields: [T]
parameters: {exact: 300 + 100*t*x*y*(1 - z)}
domain: {box: {x: [0, 2], y: [0, 1], z: [0, 1]}}
equations: [T_t = lap(T) + 100*x*y*(1 - z)]
boundary: [{condition: T = exact}]
initial: [T = 300]
