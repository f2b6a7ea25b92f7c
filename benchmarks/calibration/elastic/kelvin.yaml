# Kelvin's displacement by a point force, in a block beside it.
coordinates: [x, y, z]
fields: [u, v, w]
parameters:
  L: ${log 1e-4 1e3}
  gap: L*${uniform 0.5 1.5}
  nu: ${uniform 0.1 0.45}
  size: L^2*${log 1e-5 1e-2}
  r: sqrt(x^2 + y^2 + z^2)
  swelling: (u_x + v_y + w_z)/(1 - 2*nu)
  exact_u: size*x*z/r^3
  exact_v: size*y*z/r^3
  exact_w: size*((3 - 4*nu)/r + z^2/r^3)
domain: {box: {x: [-0.3*L, 0.7*L], y: [-0.5*L, 0.5*L], z: [gap, gap + L]}}
equations:
  - lap(u) + diff(swelling, x) = 0
  - lap(v) + diff(swelling, y) = 0
  - lap(w) + diff(swelling, z) = 0
boundary: [{condition: [u = exact_u, v = exact_v, w = exact_w]}]
reference: {exact: {u: exact_u, v: exact_v, w: exact_w}}
