# A disc that is heated along a narrow chord, so that cut cells hold the peak.
coordinates: [x, y]
parameters:
  L: ${log 1e-3 1e2}
  A: ${log 1e-3 1e4}
  c: L*${uniform -0.7 0.7}
  w: L*${log 3e-3 0.15}
  s: x - c
  exact: A*(2*L - s*erf(s/w) - w/sqrt(pi)*exp(-(s/w)^2))/L
domain: {ball: {center: [0, 0], radius: L}}
equations: [-lap(u) = 2*A/(L*w*sqrt(pi))*exp(-(s/w)^2)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
