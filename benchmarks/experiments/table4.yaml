problem: paper/poisson2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set: {interfaces.match: [value, gradient, residual]}
rows:
  - label: &none No surgery
    set: {training.phases.0.surgery: sum}
    notes: {paper: {error: [0.09595 ± 0.00808, 0.06512 ± 0.00371], time: [7.47]}}
  - label: &config ConFIG
    set: {training.phases.0.surgery: config}
    notes: {paper: {error: [0.51062 ± 0.00466, 0.61174 ± 0.00881], time: [6.27]}}
  - label: &pcgrad PCGrad
    set: {training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.06814 ± 0.00443, 0.05617 ± 0.00359], time: [8.19]}}
  - label: &norm Norm-PCGrad
    set: {training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.01598 ± 0.00241, 0.01947 ± 0.00916], time: [8.11]}}
  - label: &cold SSBroyden
    set: {training.phases.0: &ssbroyden {optimizer: ssbroyden, steps: 6000}}
    notes: {paper: {error: [0.02256 ± 0.00338, 0.01598 ± 0.00176], time: [31]}}
  - label: &brief Short warm-up, SSBroyden
    set: {training.phases.0.steps: 10000, training.phases.0.precision: f64, training.phases.1: *ssbroyden}
    notes: {paper: {error: [0.01796 ± 0.00207, 0.01487 ± 0.00837], time: [30.78]}}
  - label: &warm Long warm-up, SSBroyden
    set: {training.phases.0.steps: 50000, training.phases.0.precision: f64, training.phases.1: *ssbroyden}
    notes: {paper: {error: [0.01632 ± 0.00673, 0.01252 ± 0.00311], time: [30.71]}}
  - label: IMTL-G
    set: {training.phases.0.surgery: imtl-g}
    notes: {short_only: true}
notes:
  title: "Table 4: 2D Poisson, gradient surgery and SSBroyden"
  text: >-
    Ω1 and Ω2 lie left and right of x = 0.46. Every row matches values, first derivatives and residuals there: the
    paper's eq. 4 has the residual term, and its Table 1 has the derivatives. The warm-ups are 10,000 and 50,000 steps of
    Adam with Norm-PCGrad, in f64. SSBroyden is capped at 6,000 iterations, where the paper allows 100,000 or more.
    By then it overfits the points, as the figure of convergence shows.
  short: 0.3
  columns: [error, time]
  counts:
    conflicts: 7
    points: {equation left: 1024, equation right: 1024, boundary left: 96, boundary right: 160, interface left|right: 1024}
  figures:
    - {name: poisson2d-points, kind: points, rows: [*norm], caption: Collocation points of each term.}
    - {name: poisson2d-solution, kind: solution, rows: [*none, *norm], caption: The solution.}
    - {name: poisson2d-errors, kind: errors, rows: &all [*none, *config, *pcgrad, *norm, *cold, *warm], caption: Absolute error., key: true}
    - {name: poisson2d-interface, kind: {profile: {from: [0.46, 0], to: [0.46, 1]}}, rows: *all, caption: Both networks along the interface.}
    - {name: poisson2d-corner, kind: {profile: {from: [0, 0.01], to: [0.15, 0.01]}}, rows: *all, caption: "The corner at the origin, along y = 0.01."}
    - {name: poisson2d-cosines, kind: cosines, rows: [*none, *config, *pcgrad, *norm], caption: Gradient conflicts., key: true}
    - {name: poisson2d-convergence, kind: convergence, rows: [*cold, *brief, *warm], caption: Convergence with SSBroyden., key: true}
    - {name: poisson2d-seeds, kind: seeds, rows: [*none, *pcgrad, *norm], caption: Sensitivity to the seed., key: true}
  claims:
    - {section: 3.2.2, says: Norm-PCGrad is more accurate than no surgery., lower: [*norm], than: [*none]}
    - {section: 3.2.2, says: Norm-PCGrad is more accurate than PCGrad., lower: [*norm], than: [*pcgrad]}
    - {section: 3.2.2, says: PCGrad is more accurate than no surgery., lower: [*pcgrad], than: [*none]}
    - {section: 3.2.2, says: ConFIG has several times the error of no surgery., lower: [*none], than: [*config], factor: 5}
    - {section: 3.2.2, says: Norm-PCGrad has the smallest jump at the interface., measure: jump, lower: [*norm], than: [*none, *config, *pcgrad]}
    - {section: 3.2.2, says: Norm-PCGrad fits the corners' data better than no surgery and PCGrad., measure: boundary loss, lower: [*norm], than: [*none, *pcgrad]}
    - {section: 3.2.2, says: Norm-PCGrad aligns the gradients best., measure: term cosine, lower: [*none, *config, *pcgrad], than: [*norm]}
    - {section: 3.2.2, says: "Under ConFIG, gradients conflict.", measure: term cosine, lower: [*config], than: [0]}
    - {section: 3.2.3, says: SSBroyden is more accurate than Adam without surgery., lower: [*cold], than: [*none]}
    - {section: 3.2.3, says: A warm-up improves on SSBroyden alone., lower: [*warm], than: [*cold]}
    - {section: 3.2.3, says: No SSBroyden run surpasses Adam with Norm-PCGrad., lower: [*norm], than: [*cold, *brief, *warm]}
    - {section: 3.2.3, says: An SSBroyden step costs several Adam steps., measure: time, lower: [*none], than: [*cold], factor: 4}
