# Triangles reproduce a plane, here as a conductivity.
coordinates: [x, y]
functions:
  k:
    table: |
      x, y, k
      0, 0, 1
      1, 0, 2
      0, 1, 3
      1, 1, 4
      0.3, 0.6, 2.5
      0.8, 0.1, 2
domain: {box: {x: [0, 1], y: [0, 1]}}
equations: ["div(k(x, y)*grad(u)) = 2*x + 2*(1 + x + 2*y) + 2"]
boundary: [{condition: u = x^2 + y}]
reference: {exact: {u: x^2 + y}}
