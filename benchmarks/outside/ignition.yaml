# Combustion. A hot spot ignites after a long induction, and a flame runs to the cold wall.
#= error = 1e-3
coordinates: [x]
time: {t: [0, 0.29]}
fields: [T]
parameters: {energy: 20, damkohler: 5*exp(energy)/energy}
domain: {box: {x: [0, 1]}}
equations: [T_t = T_xx + damkohler*(2 - T)*exp(-energy/T)]
initial: [T = 1]
boundary: [{where: x == 0, condition: T_x = 0}, {condition: T = 1}]
reference: {file: ignition.csv}
