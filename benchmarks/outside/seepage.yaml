# Groundwater. The head under a dam with a cut-off wall, in layered soil. In SI units.
#= error = 1e-4
coordinates: [x, y]
fields: [h]
parameters: {kx: 4e-5, ky: 1e-5}
domain:
  difference:
    - {box: {x: [-40, 40], y: [-12, 0]}}
    - {box: {x: [-0.25, 0.25], y: [-6, 1]}}
equations: ["div([kx*h_x, ky*h_y]) = 0"]
boundary:
  - {where: y == 0 and x < -6, condition: h = 10}
  - {where: y == 0 and x > 6, condition: h = 0}
  - {condition: kx*h_x*nx + ky*h_y*ny = 0}
reference: {file: seepage.csv}
