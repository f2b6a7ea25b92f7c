# A small part of the start grows to be most of the answer.
time: {t: [0, end]}
parameters:
  rate: ${log 1e-3 1e3}
  A: ${log 1e-4 1e6}
  part: ${log 1e-6 1e-2}
  end: (${uniform 0 2} - log(part))/rate
  exact: A*(exp(-rate*t) + part*exp(rate*t))
equations: [u_t = rate*(u - 2*A*exp(-rate*t))]
initial: [u = A*(1 + part)]
reference: {exact: {u: exact}}
