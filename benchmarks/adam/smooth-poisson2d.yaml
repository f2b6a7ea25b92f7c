problem: paper/poisson2d
seeds: [1, 2, 3, 4, 5]
set:
  boundary.0.condition: u = sin(pi*x)
  reference.exact.u: sin(pi*x)*sinh(pi*(1 - y))/sinh(pi)
  training: {phases: [{optimizer: adam}]}
rows:
  - {label: No surgery, set: {training.phases.0.surgery: sum}}
  - {label: Norm-PCGrad, set: {training.phases.0.surgery: norm-pcgrad}}
  - {label: Default}
