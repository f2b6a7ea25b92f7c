# Lame's thick sphere under inner pressure, as a body of revolution that reaches its axis.
coordinates: [r, z]
axisymmetric: r
fields: {u: vector}
parameters:
  lam: 1.5
  mu: 1
  stress: 2*mu*sym(grad(u)) + lam*div(u)*identity
  s: hypot(r, z)
domain:
  difference:
    - intersection: [{ball: {center: [0, 0], radius: 2}, name: outside}, {box: {r: [0, 3], z: [0, 3]}}]
    - {ball: {center: [0, 0], radius: 1}, name: inside}
equations: [div(stress) = 0]
boundary:
  - {where: inside, condition: "dot(stress, normal) = -normal"}
  - {where: outside, condition: "dot(stress, normal) = 0"}
  - {condition: [u.z = 0, stress.rz = 0]}
outputs:
  hoop: {value: stress.hoop, at: [0, 1.5]}
  volume: {integral: 1}
reference:
  exact:
    u: "[r, z]*(1/(3*lam + 2*mu) + 2/(mu*s^3))/7"
