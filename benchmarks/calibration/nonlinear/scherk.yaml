# Scherk's minimal surface.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  a: L*${uniform 0.8 1.45}
  exact: L*log(cos(y/L)/cos(x/L))
domain: {box: {x: [-a, a], y: [-0.7*a, a]}}
equations: [div(grad(u)/sqrt(1 + u_x^2 + u_y^2)) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
