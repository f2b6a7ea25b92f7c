problem: paper/sine-gordon3d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
rows:
  - label: &none No surgery
    set: {training.phases.0.surgery: sum}
    notes: {paper: {error: [0.2154 ± 0.1765, 0.2543 ± 0.2947], jump: [0.0705 ± 0.0158], time: [5.89]}}
  - label: &config ConFIG
    set: {training.phases.0.surgery: config}
    notes: {paper: {error: [0.5092 ± 0.4421, 0.3821 ± 0.2579], jump: [0.1045 ± 0.0733], time: [3.84]}}
  - label: &pcgrad PCGrad
    set: {training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.1646 ± 0.1064, 0.2199 ± 0.2659], jump: [0.0353 ± 0.0244], time: [6.62]}}
  - label: &norm Norm-PCGrad
    set: {training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.1585 ± 0.0576, 0.1658 ± 0.1830], jump: [0.0296 ± 0.0111], time: [6.64]}}
notes:
  title: "Table 7: 3D sine-Gordon, gradient surgery"
  text: >-
    Ω1 and Ω2 are the parts of the cube [-1, 1]³ with x < 0.1 and with x > -0.1. The paper's text gives neither the
    geometry nor a step count.
  short: 0.2
  columns: [error, jump, time]
  counts:
    conflicts: 7
    points: {equation left: 32768, equation right: 32768, boundary left: 6144, boundary right: 6144, interface left|right: 32768}
  figures:
    - {name: sine-gordon-points, kind: points, rows: [*norm], planes: &planes [{z: 0}], caption: "Collocation points of each term, seen along z."}
    - {name: sine-gordon-solution, kind: solution, rows: [*none, *norm], planes: *planes, caption: A slice of the solution.}
    - {name: sine-gordon-errors, kind: errors, rows: &all [*none, *config, *pcgrad, *norm], planes: *planes, caption: A slice of the absolute error., key: true}
    - {name: sine-gordon-cosines, kind: cosines, rows: *all, caption: Gradient conflicts.}
  claims:
    - {section: 3.4.1, says: Norm-PCGrad is more accurate than no surgery., lower: [*norm], than: [*none]}
    - {section: 3.4.1, says: Norm-PCGrad is more accurate than PCGrad and ConFIG., lower: [*norm], than: [*pcgrad, *config]}
    - {section: 3.4.1, says: ConFIG is less accurate than no surgery., lower: [*none], than: [*config]}
    - {section: 3.4.1, says: Norm-PCGrad has a smaller jump than no surgery and ConFIG., measure: jump, lower: [*norm], than: [*none, *config]}
    - {section: 3.4.1, says: Norm-PCGrad aligns the gradients best., measure: term cosine, lower: [*none, *config, *pcgrad], than: [*norm]}
