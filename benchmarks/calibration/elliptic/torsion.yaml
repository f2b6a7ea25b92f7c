# Saint-Venant's series for the stress function of a twisted rectangular bar.
coordinates: [x, y]
parameters:
  b: ${log 1e-4 1e3}
  a: b*${log 1 20}
  twist: ${log 1e-4 1e6}
  k: pi/(2*b)
  series: sum(cos(n*pi)/(2*n + 1)^3*cos((2*n + 1)*k*y)*(exp((2*n + 1)*k*(x - a)) + exp(-(2*n + 1)*k*(x + a)))/(1 + exp(-2*(2*n + 1)*k*a)), n, 0, 399)
  exact: twist*(b^2 - y^2 - 32*b^2/pi^3*series)
domain: {box: {x: [-a, a], y: [-b, b]}}
equations: [lap(u) = -2*twist]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
