problem: paper/poisson2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set: {training.phases.0.steps: 50000}
rows:
  - {label: &touching-value "Touching, values", set: {interfaces.match: [value]}}
  - {label: &touching-first "Touching, first derivatives", set: {interfaces.match: [value, gradient]}}
  - {label: &touching-second "Touching, second derivatives", set: {interfaces.match: [value, hessian]}}
  - {label: &touching-both "Touching, first and second", set: {interfaces.match: [value, gradient, hessian]}}
  - label: &overlapping-value Overlapping, values
    set:
      subdomains: &overlapping
        left: {shape: {box: {x: [0, 0.5], y: [0, 1]}}}
        right: {shape: {box: {x: [0.42, 1], y: [0, 1]}}}
      interfaces.match: [value]
  - label: &overlapping-first Overlapping, first derivatives
    set: {subdomains: *overlapping, interfaces.match: [value, gradient]}
  - label: &overlapping-second Overlapping, second derivatives
    set: {subdomains: *overlapping, interfaces.match: [value, hessian]}
  - label: &overlapping-both Overlapping, first and second
    set: {subdomains: *overlapping, interfaces.match: [value, gradient, hessian]}
notes:
  title: "Appendix D: which derivatives to match"
  text: >-
    2D Poisson is cut at x = 0.46, or overlaps in 0.42 < x < 0.5. Every row matches values, and trains with Norm-PCGrad.
    Second derivatives are the pure ones.
  short: 0.4
  columns: [error, jump, flux jump]
  figures:
    - name: derivatives-touching
      kind: &across {profile: {from: [0.3, 0.25], to: [0.62, 0.25]}}
      rows: [*touching-value, *touching-first, *touching-second, *touching-both]
      caption: Both networks across the interface, along y = 0.25.
    - name: derivatives-overlapping
      kind: *across
      rows: [*overlapping-value, *overlapping-first, *overlapping-second, *overlapping-both]
      caption: Both networks across the overlap, along y = 0.25.
  claims:
    - section: D
      says: "Without overlap, first derivatives give a smoother join than values or second derivatives."
      measure: flux jump
      lower: [*touching-first]
      than: [*touching-value, *touching-second]
    - section: D
      says: They do so with overlap too.
      measure: flux jump
      lower: [*overlapping-first]
      than: [*overlapping-value, *overlapping-second]
    - {section: D, says: Adding second derivatives to the first makes the join less smooth., measure: flux jump, lower: [*touching-first], than: [*touching-both]}
