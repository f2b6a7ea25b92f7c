# Two materials, with the divergence spelt by diff.
coordinates: [r]
subdomains:
  steel: {shape: {box: {r: [1, 2]}}, parameters: {k: 50, ex: log(r)/50/(log(2)/50+log(1.5)/0.5)}}
  wool: {shape: {box: {r: [2, 3]}}, parameters: {k: 0.5, ex: (log(2)/50+log(r/2)/0.5)/(log(2)/50+log(1.5)/0.5)}}
equations: ["diff(k*r*u_r, r)/r = 0"]
boundary: [{where: r == 1, condition: u = 0}, {condition: u = 1}]
reference: {exact: {u: ex}}
