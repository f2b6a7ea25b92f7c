# Each pair of architectures, at a frequency that a short run can learn.
problem: paper/helmholtz2d
set:
  parameters.k: pi
  net.frequency: 5
  subdomains.square.sampling.interior: {grid: 32}
  subdomains.rim.sampling: {interior: 512, boundary: 128}
  sampling.interface: {grid: 32}
  interfaces.match: [value, flux]
  training.phases.0: {optimizer: adam, steps: 300, learning_rate: 2.0e-3, surgery: sum}
rows:
  - label: SPINN-PINN
  - {label: mSPINN-PINN, set: {subdomains.square.sampling.interior: {grid: 16, pool: 8, batch: 2}}}
  - {label: PINN-PINN, set: {subdomains.square.net: {kind: dense, hidden: [32, 32]}, subdomains.square.sampling.interior: 512}}
