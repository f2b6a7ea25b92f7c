problem: paper/sine-gordon3d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
rows:
  - label: &chebyshev-none Chebyshev, no surgery
    set:
      net: &chebyshev {kind: separable, hidden: [13, 13], rank: 10, basis: {chebyshev: 2}, features: [pi, 2*pi]}
      training.phases.0.surgery: sum
    notes: {paper: {error: [0.2020 ± 0.0712, 0.1778 ± 0.0393], jump: [0.2565 ± 0.0393], time: [72.45]}}
  - label: &chebyshev-norm Chebyshev, Norm-PCGrad
    set: {net: *chebyshev}
    notes: {paper: {error: [0.0829 ± 0.0677, 0.1322 ± 0.1862], jump: [0.0466 ± 0.0128], time: [73.13]}}
  - label: &rbf-none RBF, no surgery
    set:
      net: &rbf {kind: separable, hidden: [7, 7], rank: 10, basis: {rbf: 5}, features: [pi, 2*pi]}
      training.phases.0.surgery: sum
    notes: {paper: {error: [0.2719 ± 0.0961, 0.2628 ± 0.0245], jump: [0.2395 ± 0.0757], time: [61.56]}}
  - label: &rbf-norm RBF, Norm-PCGrad
    set: {net: *rbf}
    notes: {paper: {error: [0.1301 ± 0.0671, 0.1422 ± 0.0870], jump: [0.0865 ± 0.0240], time: [62.34]}}
notes:
  title: "Table 8: 3D sine-Gordon, FEKAN"
  text: The problem is that of Table 7, and the networks are those of Table 6.
  short: 0.2
  columns: [error, jump, time]
  figures:
    - name: sine-gordon-fekan
      kind: errors
      rows: [*chebyshev-none, *chebyshev-norm, *rbf-none, *rbf-norm]
      planes: [{z: 0}]
      caption: A slice of the absolute error.
  claims:
    - {section: 3.4.2, says: Norm-PCGrad lowers the error with the Chebyshev basis., lower: [*chebyshev-norm], than: [*chebyshev-none]}
    - {section: 3.4.2, says: Norm-PCGrad lowers the error with the RBF basis., lower: [*rbf-norm], than: [*rbf-none]}
    - {section: 3.4.2, says: Norm-PCGrad lowers the jump with both bases., measure: jump, lower: [*chebyshev-norm, *rbf-norm], than: [*chebyshev-none, *rbf-none]}
    - {section: 3.4.2, says: Chebyshev with Norm-PCGrad is more accurate than RBF with it., lower: [*chebyshev-norm], than: [*rbf-norm]}
