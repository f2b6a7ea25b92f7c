# An oscillator that just reaches a stiff stop, once.
time: {t: [0, 4*unit]}
parameters:
  unit: ${log 1e-4 1e3}
  gap: ${log 1e-4 1e6}
  A: 1 + ${log 3e-4 0.3}
  k: ${log 1e2 1e5}
  s: t/unit
  rate: sqrt(1 + k)
  speed: sqrt(A^2 - 1)
  arrives: asin(1/A)
  leaves: arrives + 2*atan(speed*rate)/rate
  inside: (k + cos(rate*(s - arrives)))/(1 + k) + speed*sin(rate*(s - arrives))/rate
  exact: gap*if(s < arrives, A*sin(s), if(s < leaves, inside, A*sin(s - leaves + pi - arrives)))
equations: ["unit^2*u_tt + u + k*max(u - gap, 0) = 0"]
initial: [u = 0, u_t = gap*A/unit]
reference: {exact: {u: exact}}
