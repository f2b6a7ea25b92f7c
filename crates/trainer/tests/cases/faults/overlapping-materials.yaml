# Two subdomains overlap and disagree on k there.
coordinates: [x]
subdomains:
  core: {shape: {box: {x: [1, 2]}}, parameters: {k: 10, ex: (1+(x-1)/10)/2.1}}
  all: {shape: {box: {x: [0, 3]}}, parameters: {k: 1, ex: "if(x<1, x, if(x<2, 1+(x-1)/10, x-0.9))/2.1"}}
equations: [div(k*grad(u)) = 0]
boundary: [{where: x == 0, condition: u = 0}, {condition: u = 1}]
reference: {exact: {u: ex}}
