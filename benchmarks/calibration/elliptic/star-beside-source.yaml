# The potential of a line source just outside a lobed body, with Robin's condition.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  depth: ${uniform 0.05 0.3}
  lobes: ${one-of 3 4 5 6}
  gap: ${log 0.02 0.5}
  h: ${log 0.01 100}/L
  exact: A*log(hypot(x, y)/L)
domain: {polar: {center: [-L*(1 + depth + gap), 0], radius: L*(1 + depth*cos(lobes*theta))}}
equations: [lap(u) = 0]
boundary: [{condition: dn(u) + h*u = dn(exact) + h*exact}]
reference: {exact: {u: exact}}
