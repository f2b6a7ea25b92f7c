# The heat kernel in a plate.
coordinates: [x, y]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  D: ${log 1e-7 1}
  T0: ${one-of 0 293.15}
  rise: ${log 1 100}
  w: L*${uniform 0.3 0.8}
  end: w^2/D*${log 0.1 2}
  exact: T0 + rise*w^2/(w^2 + 4*D*t)*exp(-(x^2 + y^2)/(w^2 + 4*D*t))
domain: {box: {x: [0, L], y: [0, 0.8*L]}}
equations: [u_t = D*lap(u)]
initial: [u = exact]
boundary: [{where: x == 0 or y == 0, condition: dn(u) = 0}, {condition: u = exact}]
reference: {exact: {u: exact}}
