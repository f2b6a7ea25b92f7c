problem: paper/poisson3d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
rows:
  - label: &chebyshev-none Chebyshev, no surgery
    set:
      net: &chebyshev {kind: separable, hidden: [13, 13], rank: 10, basis: {chebyshev: 2}, features: [pi, 2*pi]}
      training.phases.0.surgery: sum
    notes: {paper: {error: [0.1935 ± 0.0077, 0.10240 ± 0.0079, 0.0979 ± 0.0014], time: [67.64]}}
  - label: &chebyshev-norm Chebyshev, Norm-PCGrad
    set: {net: *chebyshev}
    notes: {paper: {error: [0.0855 ± 0.0529, 0.0290 ± 0.0183, 0.0511 ± 0.0295], time: [71.01]}}
  - label: &rbf-none RBF, no surgery
    set:
      net: &rbf {kind: separable, hidden: [7, 7], rank: 10, basis: {rbf: 5}, features: [pi, 2*pi]}
      training.phases.0.surgery: sum
    notes: {paper: {error: [0.2010 ± 0.0063, 0.1145 ± 0.0005, 0.1013 ± 0.0046], time: [63.45]}}
  - label: &rbf-norm RBF, Norm-PCGrad
    set: {net: *rbf}
    notes: {paper: {error: [0.0874 ± 0.0176, 0.0367 ± 0.0189, 0.1806 ± 0.0290], time: [70.15]}}
notes:
  title: "Table 6: 3D Poisson, FEKAN"
  text: >-
    The problem is that of Table 5. The paper does not name its five features. Ours are x, and the sine and cosine of πx
    and of 2πx.
  short: 0.1
  columns: [error, time]
  figures:
    - name: poisson3d-fekan
      kind: errors
      rows: [*chebyshev-none, *chebyshev-norm, *rbf-none, *rbf-norm]
      planes: [{x: 0.85}]
      caption: A slice of the absolute error.
  claims:
    - {section: 3.3.3, says: Norm-PCGrad lowers the error with the Chebyshev basis., lower: [*chebyshev-norm], than: [*chebyshev-none]}
    - {section: 3.3.3, says: Norm-PCGrad lowers the error in Ω1 with the RBF basis., part: 1, lower: [*rbf-norm], than: [*rbf-none]}
    - {section: 3.3.3, says: Chebyshev with Norm-PCGrad is more accurate than RBF with it., lower: [*chebyshev-norm], than: [*rbf-norm]}
