# Green's function of a disc, by the method of images.
coordinates: [x, y]
domain: {ball: {center: [0, 0], radius: 1}}
equations: [-lap(u) = delta(x - 0.3)*delta(y)]
boundary: [{condition: u = 0}]
outputs: {at_source: {value: u, at: [0.3, 0]}, outflow: {integral: -dn(u), over: boundary}}
reference:
  exact:
    u: log(0.3*hypot(x - 1/0.3, y)/hypot(x - 0.3, y))/(2*pi)
