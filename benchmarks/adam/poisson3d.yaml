problem: paper/poisson3d
seeds: [1, 2, 3, 4, 5]
set:
  subdomains.hub.sampling.interior.grid: 16
  sampling: {interior: {grid: 16}, boundary: {grid: 16}, interface: {grid: 16}, sequence: uniform}
  training: {phases: [{optimizer: adam, steps: 30000, learning_rate: 2.0e-3}]}
rows:
  - {label: No surgery, set: {training.phases.0.surgery: sum}}
  - {label: Norm-PCGrad, set: {training.phases.0.surgery: norm-pcgrad}}
  - {label: Default}
