# Aerodynamics. Von Karman's swirling flow above a rotating disc.
#= error = 1e-5
coordinates: [z]
fields: [F, G, H]
domain: {box: {z: [0, 20]}}
equations:
  - F_zz = F^2 - G^2 + H*F_z
  - G_zz = 2*F*G + H*G_z
  - H_z = -2*F
boundary:
  - {where: z == 0, condition: [F = 0, G = 1, H = 0]}
  - {condition: [F = 0, G = 0]}
reference: {file: rotating-disc.csv}
