problem: paper/poisson2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set:
  interfaces.match: [value, gradient, residual]
  sampling: {interior: {grid: 256}, boundary: {grid: 256}, interface: {grid: 256}, sequence: uniform}
rows:
  - label: &cold SSBroyden
    set: {training.phases.0: &ssbroyden {optimizer: ssbroyden, steps: 6000}}
    notes: {paper: {error: [0.02256 ± 0.00338, 0.01598 ± 0.00176]}}
  - label: Short warm-up, SSBroyden
    set: {training.phases.0.steps: 10000, training.phases.0.precision: f64, training.phases.1: *ssbroyden}
    notes: {paper: {error: [0.01796 ± 0.00207, 0.01487 ± 0.00837]}}
  - label: &warm Long warm-up, SSBroyden
    set: {training.phases.0.steps: 50000, training.phases.0.precision: f64, training.phases.1: *ssbroyden}
    notes: {paper: {error: [0.01632 ± 0.00673, 0.01252 ± 0.00311]}}
notes:
  title: "Table 4 with more points: SSBroyden"
  text: These are Table 4's SSBroyden rows on grids of 256 a side, in place of the paper's 32.
  short: 0.3
  on_request: true
  columns: [error]
  claims:
    - {says: "With enough points, SSBroyden's error is below the paper's, 0.019.", lower: [*cold], than: [0.019]}
    - {says: A warm-up improves on SSBroyden alone., lower: [*warm], than: [*cold]}
