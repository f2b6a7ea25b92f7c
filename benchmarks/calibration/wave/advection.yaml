# A bump that goes round a ring several times.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  c: ${log 0.01 100}
  end: L/c*${log 0.5 8}
  sharpness: ${log 0.5 10}
  exact: A*exp(sharpness*(cos(2*pi*(x - c*t)/L) - 1))
domain: {box: {x: [0, L]}}
periodic: [x]
equations: [u_t + c*u_x = 0]
initial: [u = exact]
reference: {exact: {u: exact}}
