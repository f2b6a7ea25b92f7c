# The first six modes of a square cantilever: two pairs of bending, torsion and stretching.
# ../ngsolve_modes.py compares them with NGSolve's. Young's modulus and the density are 1, and Poisson's ratio is 0.3.
coordinates: [x, y, z]
fields: {u: vector}
eigenvalue: {name: lam, count: 6}
parameters:
  stress: sym(grad(u))/1.3 + 0.3/1.3/0.4*div(u)*identity
domain: {box: {x: [0, 10], y: [0, 1], z: [0, 1]}}
equations: [-div(stress) = lam*u]
boundary:
  - {where: x == 0, condition: u = 0}
  - {condition: "dot(stress, normal) = 0"}
