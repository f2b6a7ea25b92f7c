# A spiral out to the limit cycle of Hopf's normal form.
time: {t: [0, end]}
fields: [u, v]
parameters:
  rate: ${log 1e-2 1e3}
  omega: rate*${log 1 8}
  start: ${log 1e-3 0.5}
  end: ${uniform 6 14}/rate
  growth: rate*(1 - u^2 - v^2)
  radius: 1/sqrt(1 + (1/start^2 - 1)*exp(-2*rate*t))
equations: [u_t = growth*u - omega*v, v_t = growth*v + omega*u]
initial: [u = start, v = 0]
reference: {exact: {u: radius*cos(omega*t), v: radius*sin(omega*t)}}
