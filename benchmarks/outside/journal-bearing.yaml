# Lubrication. Reynolds's equation for a full film in a short bearing at an eccentricity of 0.8, in SI units.
#= error = 1e-5
coordinates: [x, y]
fields: [p]
parameters: {R: 0.025, mu: 0.03, U: 7.5, h: 4e-5*(1 + 0.8*cos(x/R))}
domain: {box: {x: [0, 2*pi*R], y: [0, 0.025]}}
periodic: [x]
equations: ["div(h^3*grad(p)) = 6*mu*U*diff(h, x)"]
boundary: [{condition: p = 0}]
reference: {file: journal-bearing.csv}
