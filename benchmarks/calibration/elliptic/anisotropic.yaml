# A source outside a plate that conducts far better along a slanted direction than across it.
coordinates: [x, y]
parameters:
  L: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  ratio: ${log 3 1000}
  angle: ${uniform 0.1 1.4}
  gap: ${log 0.1 1}
  c: cos(angle)
  s: sin(angle)
  qx: (ratio*c^2 + s^2)*u_x + (ratio - 1)*c*s*u_y
  qy: (ratio - 1)*c*s*u_x + (ratio*s^2 + c^2)*u_y
  exact: A*log(((c*x + s*y)^2/ratio + (c*y - s*x)^2)/L^2)
domain: {box: {x: [gap*L, (1 + gap)*L], y: [0, L]}}
equations: ["div([qx, qy]) = 0"]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
