# Maxwell's sphere of another conductivity in a uniform gradient.
coordinates: [x, y, z]
parameters:
  L: ${log 1e-4 1e3}
  R: L*${uniform 0.3 0.7}
  G: ${log 1e-4 1e6}
  ratio: ${log 0.01 100}
  b: (1 - ratio)/(2 + ratio)
domain: {box: {x: [-L, L], y: [-L, L], z: [-L, L]}}
subdomains:
  sphere: {shape: {ball: {center: [0, 0, 0], radius: R}}, parameters: {k: ratio, exact: G*x*(1 + b)}}
  matrix: {shape: rest, parameters: {k: 1, exact: G*x*(1 + b*R^3/(x^2 + y^2 + z^2)^1.5)}}
equations: [div(k*grad(u)) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
