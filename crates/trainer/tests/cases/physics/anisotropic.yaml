# A matrix of conductivities, written as a YAML list.
coordinates: [x, y]
parameters: {K: [[2, 0.5], [0.5, 1 + x]], exact: sin(x)*exp(y)}
domain: {ellipse: {center: [0.2, 0], radii: [1, 0.4], angle: 0.5}}
equations: ["div(dot(K, grad(u))) = (2*exact_xx + exact_xy + (1 + x)*exact_yy)"]
boundary: [{condition: u = exact}]
outputs: {area: {integral: 1}}
reference: {exact: {u: exact}}
