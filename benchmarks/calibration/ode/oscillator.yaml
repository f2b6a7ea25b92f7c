# A lightly damped oscillator over many periods.
time: {t: [0, end]}
parameters:
  omega: ${log 1e-2 1e6}
  A: ${log 1e-4 1e6}
  decay: omega*${log 1e-3 0.1}
  end: 2*pi/omega*${log 2 60}
  exact: A*exp(-decay*t)*(cos(omega*t) + decay/omega*sin(omega*t))
equations: [u_tt + 2*decay*u_t + (omega^2 + decay^2)*u = 0]
initial: [u = A, u_t = 0]
reference: {exact: {u: exact}}
