problem: paper/poisson3d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set: {boundary.0.condition: u = sin(pi*x)*sin(pi*y)}
rows:
  - label: &none No surgery
    set: {training.phases.0.surgery: sum}
    notes: {paper: {error: [0.1801 ± 0.0068, 0.0785 ± 0.0034, 0.1030 ± 0.0051]}}
  - label: &config ConFIG
    set: {training.phases.0.surgery: config}
    notes: {paper: {error: [0.5564 ± 0.0203, 0.5209 ± 0.0582, 0.6300 ± 0.0700]}}
  - label: &pcgrad PCGrad
    set: {training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.1467 ± 0.0426, 0.0718 ± 0.0868, 0.1336 ± 0.0068]}}
  - label: &norm Norm-PCGrad
    set: {training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.0749 ± 0.0127, 0.0196 ± 0.0150, 0.0796 ± 0.1065]}}
notes:
  title: "Table 5 with a smooth floor: 3D Poisson"
  text: >-
    The paper does not give this problem's boundary conditions. Table 5 guesses a floor at 1, which jumps to 0 at the
    walls. These are its Adam rows with the floor at sin(πx) sin(πy), and nothing else changed.
  short: 0.1
  on_request: true
  columns: [error]
  claims:
    - {says: Norm-PCGrad is more accurate than no surgery., lower: [*norm], than: [*none]}
    - {says: Norm-PCGrad is more accurate than PCGrad and ConFIG., lower: [*norm], than: [*pcgrad, *config]}
