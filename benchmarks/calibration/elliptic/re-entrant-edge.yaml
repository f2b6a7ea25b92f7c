# The singular function of the inner edge of an L-shaped prism.
coordinates: [x, y, z]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  H: L*${log 0.3 2}
  exact: A*(hypot(x, y)/L)^(2/3)*cos(2/3*atan2(y - x, x + y))*(1 + z/H)
domain:
  union:
    - {box: {x: [0, L], y: [-L, L], z: [0, H]}}
    - {box: {x: [-L, L], y: [0, L], z: [0, H]}}
equations: [lap(u) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
