problem: paper/helmholtz2d
seeds: [1, 2, 3, 4, 5]
set:
  subdomains.square.sampling.interior.grid: 64
  subdomains.rim.sampling: {interior: 1328, boundary: 500}
  sampling.interface.grid: 64
  training: {phases: [{optimizer: adam, steps: 10000}]}
rows:
  - {label: No surgery, set: {training.phases.0.surgery: sum}}
  - {label: Norm-PCGrad, set: {training.phases.0.surgery: norm-pcgrad}}
  - {label: Default}
