# Flow: creeping flow round a sphere, as a body of revolution
name: sphere-in-flow
coordinates: [r, z]
axisymmetric: r
fields: {u: vector, p: scalar}
parameters:
  mu: 1
  stress: 2*mu*sym(grad(u)) - p*identity
  s: hypot(r, z)
  stokes: [-3/4*r*z*(1/s^3 - 1/s^5), 1 - 3/4*(1/s + z^2/s^3) - 1/4*(1/s^3 - 3*z^2/s^5)]
domain:
  difference:
    - {box: {r: [0, 3], z: [-3, 3]}}
    - {ball: {center: [0, 0], radius: 1}, name: sphere}
equations:
  - div(stress) = 0
  - div(u) = 0
boundary:
  - {where: sphere, condition: u = 0}
  - {condition: u = stokes}
outputs:
  # Stokes's law gives 6*pi = 18.84956.
  drag: {integral: "-dot(stress, normal).z", over: sphere}
