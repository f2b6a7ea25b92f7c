# Finance. A European put under Cox's constant elasticity of variance, against the time to expiry.
#= error = 1e-4
coordinates: [S]
time: {t: [0, 1]}
fields: [V]
parameters: {strike: 100, rate: 0.05, sigma: 0.3}
domain: {box: {S: [0, 300]}}
equations: [V_t = sigma^2*strike*S/2*V_SS + rate*S*V_S - rate*V]
initial: ["V = max(strike - S, 0)"]
boundary: [{where: S == 0, condition: V = strike*exp(-rate*t)}, {condition: V = 0}]
reference: {file: put-option.csv}
