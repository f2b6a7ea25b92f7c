# A small smooth source in a large plate.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  w: L*${log 1e-3 0.1}
  a: ${uniform 0.2 0.8}
  b: ${uniform 0.2 0.8}
  exact: -A/2*log((x^2 + y^2 + w^2)/L^2)
domain: {box: {x: [-a*L, (1 - a)*L], y: [-b*L, (1 - b)*L]}}
equations: [-lap(u) = 2*A*w^2/(x^2 + y^2 + w^2)^2]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
