# A potential around the axis grows as r does, so its slope on the axis is not zero.
coordinates: [r, z]
axisymmetric: r
fields: [A]
parameters: {exact: r*cos(z)*exp(-r^2)}
domain: {box: {r: [0, 2], z: [0, 1]}}
equations: [curl(curl(A)) = -(exact_rr + exact_r/r - exact/r^2 + exact_zz)]
boundary: [{condition: A = exact}]
outputs: {field: {value: curl(A).z, at: [0, 0]}}
reference: {exact: {A: exact}}
