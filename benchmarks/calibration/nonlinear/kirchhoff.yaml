# Conduction that grows exponentially with temperature, which Kirchhoff's transform makes linear.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  T0: ${one-of 0 293.15}
  scale: ${log 1 100}
  peak: ${log 1 100}
  exact: T0 + scale*log(1 + peak*sin(pi*x/L)*sinh(pi*y/L)/sinh(pi))
domain: {box: {x: [0, L], y: [0, L]}}
equations: [div(exp((u - T0)/scale)*grad(u)) = 0]
boundary: [{where: y == L, condition: u = exact}, {condition: u = T0}]
reference: {exact: {u: exact}}
