# A heated wire in a coat of insulation, cooled by air.
coordinates: [x, y]
parameters:
  a: ${log 1e-4 1e3}
  b: a*(1 + ${log 0.02 1})
  metal: ${log 10 400}
  plastic: ${log 0.02 2}
  h: plastic/b*${log 0.01 10}
  T0: ${one-of 0 293.15}
  power: ${log 1 100}*h*b
  skin: T0 + power/(2*h*b)
  core: skin + power/(2*plastic)*log(b/a)
domain: {ball: {center: [0, 0], radius: b}}
subdomains:
  wire:
    shape: {ball: {center: [0, 0], radius: a}}
    parameters: {k: metal, q: power/a^2, exact: core + power*(1 - (x^2 + y^2)/a^2)/(4*metal)}
  coat: {shape: rest, parameters: {k: plastic, q: 0, exact: skin + power/(4*plastic)*log(b^2/(x^2 + y^2))}}
equations: [div(k*grad(u)) = -q]
boundary: [{condition: -k*dn(u) = h*(u - T0)}]
reference: {exact: {u: exact}}
