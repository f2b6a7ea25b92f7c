# A soliton of the Korteweg-de Vries equation, on a ring so long that its tails are below rounding.
coordinates: [x]
time: {t: [0, end]}
parameters:
  k: ${log 0.1 10}
  end: ${uniform 0.5 4}/(4*k^3)
  exact: 2*k^2/cosh(k*(x - 4*k^2*t))^2
domain: {box: {x: [-16/k, 20/k]}}
periodic: [x]
equations: [u_t + 6*u*u_x + u_xxx = 0]
initial: [u = exact]
reference: {exact: {u: exact}}
