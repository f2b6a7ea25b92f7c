# A rod whose conductivity dips in a narrow band, which holds a good part of its resistance.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  c: L*${uniform 0.2 0.8}
  w: L*${log 1e-3 0.1}
  R: L*${log 0.1 3}
  k: 1/(1 + 2*R/(w*sqrt(pi))*exp(-((x - c)/w)^2))
  exact: (x + R*(erf((x - c)/w) + erf(c/w)))/L
domain: {box: {x: [0, L]}}
equations: ['diff(k*u_x, x) = 0']
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
