# In an equation of first order, a load makes the field itself jump.
coordinates: [x]
domain: {box: {x: [0, 1]}}
equations: [2*u_x + u = delta(x - 0.4)]
boundary: [{where: x == 0, condition: u = 0}, {condition: []}]
reference: {exact: {u: (x > 0.4)*exp((0.4 - x)/2)/2}}
