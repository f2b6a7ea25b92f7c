# Solids: plane stress between two ellipses, pulled at its rim (the NAFEMS benchmark LE1)
name: elliptic-membrane
coordinates: [x, y]
fields: {u: vector}
parameters:
  E: 210e9
  nu: 0.3
  strain: sym(grad(u))
  stress: E/(1 - nu^2)*((1 - nu)*strain + nu*trace(strain)*identity)
  traction_at_rim: 10e6
domain:
  difference:
    - intersection:
        - {ellipse: {center: [0, 0], radii: [3.25, 2.75]}, name: rim}
        - {box: {x: [0, 4], y: [0, 4]}}
    - {ellipse: {center: [0, 0], radii: [2, 1]}, name: hole}
equations:
  - div(stress) = 0
boundary:
  - {where: rim, condition: "dot(stress, normal) = traction_at_rim*normal"}
  - {where: hole, condition: "dot(stress, normal) = 0"}
  - {condition: ["dot(u, normal) = 0", stress.xy = 0]}
outputs:
  # The benchmark's target is 92.7 MPa.
  stress_at_hole: {value: stress.yy, at: [2, 0]}
