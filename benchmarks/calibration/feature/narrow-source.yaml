# A rod that is heated in a narrow band.
coordinates: [x]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  a: L*${uniform 0.3 2}
  w: L*${log 1e-4 0.03}
  exact: A*(2*a*L + (L - a)*x - (a + L)*(x*erf(x/w) + w/sqrt(pi)*exp(-(x/w)^2)))/L^2
domain: {box: {x: [-a, L]}}
equations: [-u_xx = 2*A*(a + L)/(L^2*w*sqrt(pi))*exp(-(x/w)^2)]
boundary: [{condition: u = 0}]
reference: {exact: {u: exact}}
