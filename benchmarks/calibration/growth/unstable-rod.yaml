# A mode that starts small grows, while the one that starts large decays.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  rate: ${log 1e-3 1e3}
  part: ${log 1e-5 0.1}
  end: (${uniform 0 1} - log(part))/(2*rate)
  exact: A*(sin(2*pi*x/L)*exp(-rate*t) + part*sin(pi*x/L)*exp(2*rate*t))
domain: {box: {x: [0, L]}}
equations: [u_t = rate*((L/pi)^2*u_xx + 3*u)]
initial: [u = exact]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
