# Two coupled fields and a split. Each field's flux must be matched.
coordinates: [x]
fields: [c, phi]
domain: {box: {x: [0, 1]}}
split: {x: 2}
equations:
  - div(grad(c) + c*grad(phi)) = 0
  - lap(phi) = 0
boundary:
  - {where: x == 0, condition: [c = 1, phi = 0]}
  - {condition: [c = exp(-2), phi = 2]}
reference: {exact: {c: exp(-2*x), phi: 2*x}}
