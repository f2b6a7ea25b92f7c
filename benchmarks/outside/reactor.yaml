# Nuclear engineering. Two groups of neutrons in a quarter of a subcritical core with a source and a reflector, in cm.
#= error = 1e-4
coordinates: [x, y]
fields: [fast, slow]
domain: {box: {x: [0, 90], y: [0, 90]}}
subdomains:
  core:
    shape: {box: {x: [0, 60], y: [0, 60]}}
    parameters: {D1: 1.5, D2: 0.4, a1: 0.01, a2: 0.085, down: 0.02, fission: 0.125, source: 1}
  reflector:
    shape: rest
    parameters: {D1: 2, D2: 0.3, a1: 0, a2: 0.01, down: 0.04, fission: 0, source: 0}
equations:
  - -div(D1*grad(fast)) + (a1 + down)*fast = fission*slow + source
  - -div(D2*grad(slow)) + a2*slow = down*fast
boundary:
  - {where: x == 0 or y == 0, condition: [dn(fast) = 0, dn(slow) = 0]}
  - {condition: [fast = 0, slow = 0]}
reference: {file: reactor.csv}
