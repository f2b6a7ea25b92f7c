problem: xpinn-islands
seeds: [1, 2, 3, 4, 5]
set:
  net: {hidden: [16, 16, 16]}
  sampling: {interior: 128, boundary: 128, interface: 64}
  training: {phases: [{optimizer: adam}]}
rows:
  - {label: No surgery, set: {training.phases.0.surgery: sum}}
  - {label: Norm-PCGrad, set: {training.phases.0.surgery: norm-pcgrad}}
  - {label: Default}
