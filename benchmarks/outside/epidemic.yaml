# Epidemiology. An SEIR outbreak from ten cases in a million people, over 250 days.
#= error = 1e-5
time: {t: [0, 250]}
fields: [S, E, I, R]
parameters: {N: 1e6, beta: 0.4, sigma: 1/5.2, gamma: 1/7}
equations:
  - S_t = -beta*S*I/N
  - E_t = beta*S*I/N - sigma*E
  - I_t = sigma*E - gamma*I
  - R_t = gamma*I
initial: {S: N - 10, E: 0, I: 10, R: 0}
reference: {file: epidemic.csv}
