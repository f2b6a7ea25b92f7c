# A cube with one octant cut away (Fichera's corner), heated within, cold underneath and cooled by air elsewhere.
coordinates: [x, y, z]
fields: [T]
domain:
  difference:
    - {box: {x: [0, 0.2], y: [0, 0.2], z: [0, 0.2]}}
    - {box: {x: [0.1, 0.2], y: [0.1, 0.2], z: [0.1, 0.2]}}
equations:
  - -div(15*grad(T)) = 1e5*(1 + 5*x*y/0.04)
boundary:
  - {where: z == 0, condition: T = 0}
  - {condition: 15*dn(T) = -60*T}
reference: fem
