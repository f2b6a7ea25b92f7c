# The solution falls by many powers of ten, and returns.
time: {t: [0, 2*middle]}
parameters:
  middle: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  depth: ${uniform 3 18}
  exact: A*exp(depth*((t/middle - 1)^2 - 1))
equations: [u_t = 2*depth*(t - middle)/middle^2*u]
initial: [u = A]
reference: {exact: {u: exact}}
