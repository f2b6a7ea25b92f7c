# A steel pipe off centre in its insulation, in SI units. T is the temperature above that of the air.
coordinates: [x, y]
fields: [T]
domain:
  difference:
    - {ball: {center: [0, 0], radius: 0.12}, name: jacket}
    - {ball: {center: [0.02, -0.01], radius: 0.04}, name: bore}
subdomains:
  steel: {shape: {ball: {center: [0.02, -0.01], radius: 0.05}}, parameters: {k: 45}}
  wool: {shape: rest, parameters: {k: 0.04}}
equations:
  - div(k*grad(T)) = 0
boundary:
  - {where: bore, condition: k*dn(T) = 500*(160 - T)}
  - {where: jacket, condition: k*dn(T) = -(8 + 4*nx)*T}
reference: fem
