# A breather of the sine-Gordon equation.
coordinates: [x]
time: {t: [0, end]}
parameters:
  omega: ${uniform 0.4 0.9}
  k: sqrt(1 - omega^2)
  end: ${uniform 2 8}/omega
  exact: 4*atan(k/omega*sin(omega*t)/cosh(k*x))
domain: {box: {x: [-5/k, 6/k]}}
equations: [u_tt = u_xx - sin(u)]
initial: [u = 0, u_t = 4*k/cosh(k*x)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
