# A rod whose heating changes sign across a narrow front.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  a: L*${uniform 0.3 2}
  w: L*${log 1e-3 0.2}
  exact: -((x^2/2 + w^2/4)*erf(x/w) + x*w/(2*sqrt(pi))*exp(-(x/w)^2))/L^2
domain: {box: {x: [-a, L]}}
equations: [-u_xx = erf(x/w)/L^2]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
