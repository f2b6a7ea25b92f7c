# The interval ends just before the solution becomes infinite.
time: {t: [0, end]}
parameters:
  life: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  end: life*(1 - ${log 1e-4 0.1})
  exact: A/(1 - t/life)
equations: [u_t = u^2/(A*life)]
initial: [u = A]
reference: {exact: {u: exact}}
