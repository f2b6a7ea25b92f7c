# Soil physics. Richards's equation for water that soaks into Haverkamp's sand, in cm and s.
#= error = 1e-3
coordinates: [z]
time: {t: [0, 360]}
fields: [h]
parameters:
  water: 0.075 + 0.212*1.611e6/(1.611e6 + abs(h)^3.96)
  K: 0.00944*1.175e6/(1.175e6 + abs(h)^4.74)
domain: {box: {z: [0, 40]}}
equations: ["diff(water, t) = diff(K*(h_z + 1), z)"]
initial: [h = -61.5]
boundary: [{where: z == 40, condition: h = -20.7}, {condition: h = -61.5}]
reference: {file: infiltration.csv}
