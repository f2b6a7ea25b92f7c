# A slow decay, and a short pulse in the middle of it.
time: {t: [-before, end]}
parameters:
  end: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  before: end*${uniform 0.2 2}
  w: end*${log 1e-4 0.02}
  k: ${log 0.3 5}/end
  exact: A*exp(-k*(t + before)) + A/2*exp((k*w/2)^2 - k*t)*erfc(k*w/2 - t/w)
equations: [u_t = -k*u + A/(w*sqrt(pi))*exp(-(t/w)^2)]
initial: [u = A]
reference: {exact: {u: exact}}
