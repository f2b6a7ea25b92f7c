# Shear heating in a fluid over a solid that has only a temperature. Nothing fixes the level of the pressure.
coordinates: [x, y]
fields: {u: vector, p: scalar, T: scalar}
subdomains:
  solid:
    shape: {box: {x: [0, 1], y: [-1, 0]}}
    fields: [T]
    parameters: {k: 2, exact: 300 + (y + 1)/3}
    equations: [div(k*grad(T)) = 0]
  fluid:
    shape: {box: {x: [0, 1], y: [0, 1]}}
    parameters: {k: 1, exact: 300 + 1/3 + 2/3*y - y^2}
    equations: [grad(p) = lap(u), div(u) = 0, "dot(u, grad(T)) = div(k*grad(T)) + 2*u.x_y^2"]
boundary:
  - {where: solid, condition: u = 0}
  - {where: y == -1 or y == 1, condition: {u: [1, 0], T: 300}}
  - {condition: ["u = [y, 0]", dn(T) = 0]}
outputs: {speed: {mean: u.x}}
reference: {exact: {u: [y, 0], T: exact}}
