# Yukawa's potential of a charge outside a block.
coordinates: [x, y, z]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  k: ${log 0.3 5}/L
  gap: L*${log 0.1 1}
  r: sqrt(x^2 + y^2 + z^2)
  exact: A*L*exp(-k*r)/r
domain: {box: {x: [gap, gap + L], y: [-0.3*L, 0.7*L], z: [-0.5*L, 0.3*L]}}
equations: [lap(u) = k^2*u]
boundary: [{where: x == gap, condition: dn(u) = dn(exact)}, {condition: u = exact}]
reference: {exact: {u: exact}}
