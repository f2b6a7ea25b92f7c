# A load that varies along its plane, with a coefficient and a scaled argument.
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
split: {y: 2}
equations: [-3*lap(u) = 6*sin(pi*y)*delta(2*x - 0.6)]
boundary: [{condition: u = 0}]
reference:
  exact:
    u: sin(pi*y)*sinh(pi*min(x, 0.3))*sinh(pi*(1 - max(x, 0.3)))/(pi*sinh(pi))
