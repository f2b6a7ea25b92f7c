# Schroedinger's equation: a complex field in time.
coordinates: [x]
time: {t: [0, 0.5]}
fields: {psi: complex}
parameters: {exact: exp(-x^2/(2*(1 + i*t)))/sqrt(1 + i*t)}
domain: {box: {x: [-4, 4]}}
equations: [i*psi_t = -psi_xx/2]
boundary: [{condition: psi = exact}]
initial: {psi: exp(-x^2/2)}
reference: {exact: {psi: exact}}
