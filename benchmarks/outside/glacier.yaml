# Glaciology. The speed of ice along half of a valley under Glen's law, in metres, years and pascals.
#= error = 1e-4
coordinates: [y, z]
parameters:
  softness: 1e-16
  viscosity: softness^(-1/3)/2*((u_y^2 + u_z^2)/4 + 1e-3^2)^(-1/3)
domain: {polygon: [[0, 0], [0, -200], [200, -200], [500, 0]]}
equations: [div(viscosity*grad(u)) = -900*9.81*0.08]
boundary: [{where: y == 0 or z == 0, condition: dn(u) = 0}, {condition: u = 0}]
reference: {file: glacier.csv}
