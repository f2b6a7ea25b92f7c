# A cubic spline reproduces a cubic. With k = 1 + T^3, Kirchhoff's transform is T + T^4/4.
coordinates: [x]
fields: [T]
functions:
  k:
    interpolation: smooth
    table: |
      T, k
      0, 1
      0.5, 1.125
      1, 2
      1.2, 2.728
      1.5, 4.375
      2, 9
domain: {box: {x: [0, 2]}}
equations: [div(k(T)*grad(T)) = 3*x^2]
boundary: [{condition: T = x}]
reference: {exact: {T: x}}
