problem: paper/poisson2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set: {training.phases.0.steps: 50000, interfaces.match: [value, u_x]}
rows:
  - {label: &vertical-none "Vertical, no surgery", set: {training.phases.0.surgery: sum}}
  - {label: &vertical-config "Vertical, ConFIG", set: {training.phases.0.surgery: config}}
  - {label: &vertical-pcgrad "Vertical, PCGrad", set: {training.phases.0.surgery: pcgrad}}
  - {label: &vertical-norm "Vertical, Norm-PCGrad", set: {training.phases.0.surgery: norm-pcgrad}}
  - label: &horizontal-none Horizontal, no surgery
    set:
      subdomains: &horizontal
        bottom: {shape: {box: {x: [0, 1], y: [0, 0.46]}}}
        top: {shape: {box: {x: [0, 1], y: [0.46, 1]}}}
      training.phases.0.surgery: sum
  - label: &horizontal-config Horizontal, ConFIG
    set: {subdomains: *horizontal, training.phases.0.surgery: config}
  - label: &horizontal-pcgrad Horizontal, PCGrad
    set: {subdomains: *horizontal, training.phases.0.surgery: pcgrad}
  - label: &horizontal-norm Horizontal, Norm-PCGrad
    set: {subdomains: *horizontal, training.phases.0.surgery: norm-pcgrad}
  - label: &flux-none Horizontal with flux, no surgery
    set: {subdomains: *horizontal, interfaces.match: [value, flux], training.phases.0.surgery: sum}
  - label: &flux-config Horizontal with flux, ConFIG
    set: {subdomains: *horizontal, interfaces.match: [value, flux], training.phases.0.surgery: config}
  - label: &flux-pcgrad Horizontal with flux, PCGrad
    set: {subdomains: *horizontal, interfaces.match: [value, flux], training.phases.0.surgery: pcgrad}
  - label: &flux-norm Horizontal with flux, Norm-PCGrad
    set: {subdomains: *horizontal, interfaces.match: [value, flux], training.phases.0.surgery: norm-pcgrad}
notes:
  title: "Section 3.2.1 and Appendix E: the direction of the cut"
  text: >-
    2D Poisson is cut at x = 0.46, or at y = 0.46 with Ω2 on top. The paper does not say which derivative it matches. The
    first eight rows match u and its derivative in x, which is the normal one on the vertical cut alone. The last four
    match u and the normal flux, which is Seamline's default. The flux jump is measured on fresh points, with no
    reference.
  short: 0.4
  columns: [error, jump, flux jump]
  figures:
    - name: cut-solution
      kind: solution
      rows: [*vertical-norm, *horizontal-none, *horizontal-config, *horizontal-pcgrad, *horizontal-norm, *flux-none, *flux-pcgrad, *flux-norm]
      caption: The solution.
    - name: cut-profile
      kind: {profile: {from: [0.25, 0], to: [0.25, 1]}}
      rows: [*horizontal-none, *horizontal-pcgrad, *horizontal-norm, *flux-none, *flux-pcgrad, *flux-norm]
      caption: Both networks across the horizontal cut, along x = 0.25.
      key: true
  claims:
    - section: 3.2.1, E
      says: With every surgery method, the horizontal cut has several times the error of the vertical one in Ω2.
      part: 2
      lower: [*vertical-none, *vertical-config, *vertical-pcgrad, *vertical-norm]
      than: &horizontal-rows [*horizontal-none, *horizontal-config, *horizontal-pcgrad, *horizontal-norm]
      factor: 2
    - {section: E, says: "With every surgery method, Ω2 is about zero, an error near 1.", part: 2, lower: [0.9], than: *horizontal-rows}
    - says: Matching the normal flux removes the failure.
      part: 2
      lower: &flux-rows [*flux-none, *flux-config, *flux-pcgrad, *flux-norm]
      than: *horizontal-rows
      factor: 2
    - {says: The flux jump shows the failure without a reference., measure: flux jump, lower: *flux-rows, than: *horizontal-rows, factor: 2}
