# Chemical engineering. Weisz and Hicks's spherical catalyst pellet, with an exothermic reaction.
#= error = 1e-5
coordinates: [r]
fields: [c]
parameters: {thiele: 2, gamma: 20, beta: 0.2}
domain: {box: {r: [0, 1]}}
equations:
  - diff(r^2*c_r, r)/r^2 = thiele^2*c*exp(gamma*beta*(1 - c)/(1 + beta*(1 - c)))
boundary: [{where: r == 0, condition: c_r = 0}, {condition: c = 1}]
reference: {file: pellet.csv}
