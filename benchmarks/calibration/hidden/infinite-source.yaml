# A source in a plate that is infinite at one point.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  power: ${uniform 0.15 1.2}
  r: hypot(x, y)/L
  exact: A*r^power
domain: {box: {x: ["-L*${uniform 0.2 1}", L], y: ["-L*${uniform 0.2 1}", L]}}
equations: [lap(u) = A*(power/L)^2*r^(power - 2)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
