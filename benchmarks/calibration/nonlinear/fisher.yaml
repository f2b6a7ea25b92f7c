# Ablowitz and Zeppetella's front of Fisher's equation, which runs into an unstable state.
coordinates: [x]
time: {t: [0, end]}
parameters:
  d: ${log 1e-4 1e3}
  rate: ${log 1e-3 1e3}
  end: ${uniform 2 12}/rate
  exact: 1/(1 + exp(x/(sqrt(6)*d) - 5*rate*t/6))^2
domain: {box: {x: [-15*d, 35*d]}}
equations: [u_t = rate*(d^2*u_xx + u*(1 - u))]
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
