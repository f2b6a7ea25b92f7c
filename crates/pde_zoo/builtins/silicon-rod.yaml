# Heat: a rod whose conductivity comes from a table of temperatures
name: silicon-rod
coordinates: [x]
fields: [T]
functions:
  k:
    table: |
      T (K), k (W/(m K))
      300, 148
      400, 99
      600, 62
      900, 36
domain: {box: {x: [0, 0.01]}}
equations:
  - div(k(T)*grad(T)) = 0
boundary:
  - {where: x == 0, condition: T = 300}
  - {condition: T = 900}
outputs:
  # By Kirchhoff's transform, the flux is the integral of k over T, divided by the length: 4.315e6 W/m^2.
  flux: {mean: k(T)*T_x}
  # Half of that integral lies below 503.1168 K.
  middle: {value: T, at: [0.005]}
