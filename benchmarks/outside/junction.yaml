# Semiconductors. The potential across an abrupt p-n junction of silicon in equilibrium, in SI units.
#= error = 1e-5
coordinates: [x]
fields: [V]
parameters: {q: 1.602e-19, eps: 11.7*8.854e-12, ni: 1e16, Vt: 0.025852}
subdomains:
  p-side: {shape: {box: {x: [-1e-6, 0]}}, parameters: {doping: -1e22}}
  n-side: {shape: {box: {x: [0, 1e-6]}}, parameters: {doping: 1e23}}
equations: [-div(eps*grad(V)) = q*(doping - 2*ni*sinh(V/Vt))]
boundary: [{condition: V = Vt*asinh(doping/(2*ni))}]
reference: {file: junction.csv}
