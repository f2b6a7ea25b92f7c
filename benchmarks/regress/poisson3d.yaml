# Three subdomains with overlaps, scored by finite elements.
problem: paper/poisson3d
set: {training.phases.0: {optimizer: adam, steps: 500, learning_rate: 1.0e-3, final_learning_rate: 1.0e-5, surgery: sum}}
rows:
  - label: SPINN
  - {label: RBF FEKAN, set: {net: {kind: separable, hidden: [7, 7], rank: 10, basis: {rbf: 5}, features: [pi, 2*pi]}}}
