# A cantilever whose stiffness steps. Moment and shear are continuous.
coordinates: [x]
fields: [u]
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: {EI: 1, exact: "x^2-x^3/6"}}
  b: {shape: {box: {x: [1, 2]}}, parameters: {EI: 10, exact: "5/6+1.5*(x-1)+((x-1)^2/2-(x-1)^3/6)/10"}}
equations: ["lap(EI*lap(u)) = 0"]
boundary:
  - {where: x == 0, condition: [u = 0, u_x = 0]}
  - {condition: [u_xx = 0, EI*u_xxx = -1]}
reference: {exact: {u: exact}}
