problem: paper/poisson3d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
rows:
  - label: &none No surgery
    set: {training.phases.0.surgery: sum}
    notes: {paper: {error: [0.1801 ± 0.0068, 0.0785 ± 0.0034, 0.1030 ± 0.0051], time: [27.29]}}
  - label: &config ConFIG
    set: {training.phases.0.surgery: config}
    notes: {paper: {error: [0.5564 ± 0.0203, 0.5209 ± 0.0582, 0.6300 ± 0.0700], time: [27.14]}}
  - label: &pcgrad PCGrad
    set: {training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.1467 ± 0.0426, 0.0718 ± 0.0868, 0.1336 ± 0.0068], time: [28.73]}}
  - label: &norm Norm-PCGrad
    set: {training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.0749 ± 0.0127, 0.0196 ± 0.0150, 0.0796 ± 0.1065], time: [25.50]}}
  - label: &cold SSBroyden
    set: {training.phases.0: &ssbroyden {optimizer: ssbroyden, steps: 2500}}
    notes: {paper: {error: [0.1182 ± 0.0285, 0.0362 ± 0.0068, 0.0686 ± 0.0016], time: [102.63]}}
  - label: &warm Warm-up, SSBroyden
    set: {training.phases.0.steps: 50000, training.phases.0.precision: f64, training.phases.1: *ssbroyden}
    notes: {paper: {error: [0.1048 ± 0.0101, 0.0369 ± 0.0076, 0.0620 ± 0.0123], time: [138]}}
notes:
  title: "Table 5: 3D Poisson, gradient surgery and SSBroyden"
  text: >-
    The paper's text gives neither the geometry nor the boundary conditions, so only rankings can be compared. The next
    table has another guess at the conditions. Ours is a slab with its floor at 1, Ω1, and two towers that reach down into it. The solution is small in
    the towers, which makes their relative errors large. The reference is by finite elements. The warm-up is 50,000 steps
    of Adam with Norm-PCGrad, in f64. SSBroyden is capped at 2,500 iterations, where the paper allows 100,000 or more.
  short: 0.1
  columns: [error, time]
  counts:
    conflicts: 14
    points:
      equation hub: 524288
      equation west: 262144
      equation east: 262144
      boundary hub: 73728
      boundary west: 24576
      boundary east: 24576
      interface hub|west: 262144
      interface hub|east: 262144
  figures:
    - {name: poisson3d-points, kind: points, rows: [*norm], planes: [{y: 0}], caption: "Collocation points of each term, seen along y."}
    - {name: poisson3d-solution, kind: solution, rows: [*norm], planes: &planes [{y: 0.5}, {x: 0.85}, {z: 0.4}], caption: Slices of the solution.}
    - {name: poisson3d-errors, kind: errors, rows: [*none, *config, *pcgrad, *norm], planes: *planes, caption: Slices of the absolute error.}
    - name: poisson3d-interface
      kind: {profile: {from: [0.85, 0.5, 0.25], to: [0.85, 0.5, 0.7]}}
      rows: [*none, *config, *pcgrad, *norm, *cold, *warm]
      caption: Both networks up through the overlap of Ω1 and Ω3.
    - {name: poisson3d-cosines, kind: cosines, rows: [*none, *config, *pcgrad, *norm], caption: Gradient conflicts.}
    - {name: poisson3d-convergence, kind: convergence, rows: [*norm, *cold, *warm], caption: Convergence with Adam and with SSBroyden., key: true}
  claims:
    - {section: 3.3.1, says: Norm-PCGrad is more accurate than no surgery., lower: [*norm], than: [*none]}
    - {section: 3.3.1, says: Norm-PCGrad is more accurate than PCGrad., lower: [*norm], than: [*pcgrad]}
    - {section: 3.3.1, says: ConFIG is the least accurate., lower: [*none, *pcgrad, *norm], than: [*config]}
    - {section: 3.3.1, says: Norm-PCGrad's jump is orders of magnitude under PCGrad's and ConFIG's., measure: jump, lower: [*norm], than: [*pcgrad, *config], factor: 10}
    - {section: 3.3.1, says: "Without surgery, gradients conflict.", measure: term cosine, lower: [*none], than: [0]}
    - {section: 3.3.1, says: Norm-PCGrad aligns the gradients best., measure: term cosine, lower: [*none, *config, *pcgrad], than: [*norm]}
    - {section: 3.3.2, says: SSBroyden is more accurate than Adam without surgery., lower: [*cold], than: [*none]}
    - {section: 3.3.2, says: Adam with Norm-PCGrad is more accurate than SSBroyden., lower: [*norm], than: [*cold, *warm]}
    - {section: 3.3.2, says: Surgery adds little to the time of a step., measure: time, lower: [*norm], than: [*none], factor: 0.67}
