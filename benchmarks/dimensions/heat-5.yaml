# PINNacle's HeatND.
coordinates: [x1, x2, x3, x4, x5]
time: {t: [0, 1]}
domain: {ball: {center: [0, 0, 0, 0, 0], radius: 1}}
parameters:
  r2: x1^2 + x2^2 + x3^2 + x4^2 + x5^2
  exact: exp(r2/2 + t)
equations: [u_t = lap(u)/5 - r2*exact/5]
boundary: [{condition: dn(u) = exact}]
initial: [u = exact]
reference: {exact: {u: exact}}
