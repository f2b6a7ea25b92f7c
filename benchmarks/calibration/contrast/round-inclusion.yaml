# A fibre of another conductivity in a uniform gradient.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  R: L*${log 0.05 0.7}
  T0: ${one-of 0 293.15}
  G: ${log 1 100}/L
  ratio: ${log 1e-4 1e4}
  b: (1 - ratio)/(1 + ratio)
domain: {box: {x: [-L, 1.4*L], y: [-0.9*L, L]}}
subdomains:
  fibre: {shape: {ball: {center: [0, 0], radius: R}}, parameters: {k: ratio, exact: T0 + G*x*(1 + b)}}
  matrix: {shape: rest, parameters: {k: 1, exact: T0 + G*x*(1 + b*R^2/(x^2 + y^2))}}
equations: [div(k*grad(u)) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
