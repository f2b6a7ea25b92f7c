# poisson3d with the paper's set-up, reconstructed: separable networks on grids of 64 a side
extends: poisson3d
name: paper/poisson3d
subdomains:
  hub:
    sampling: {interior: {grid: 64, blocks: {x: 2}}}
net: {kind: separable, hidden: [16, 16, 16], rank: 16, basis: tanh}
sampling:
  interior: {grid: 64}
  boundary: {grid: 64}
  interface: {grid: 64}
  sequence: uniform
interfaces:
  match: [value, gradient]
training:
  scaling: none
  weights: {equation: 1, boundary: 20, interface: 20, interface_derivatives: 1, interface_residual: 1}
  phases:
    - {optimizer: adam, steps: 150000, learning_rate: 5e-4, surgery: norm-pcgrad, precision: f32}
