# sine-gordon3d with the paper's set-up, reconstructed: separable networks on grids of 32 a side
extends: sine-gordon3d
name: paper/sine-gordon3d
net: {kind: separable, hidden: [32, 32, 32], rank: 32, basis: tanh}
sampling:
  interior: {grid: 32}
  boundary: {grid: 32}
  interface: {grid: 32}
  sequence: uniform
interfaces:
  match: [value, gradient]
training:
  scaling: none
  weights: {equation: 1, boundary: 20, interface: 20, interface_derivatives: 1, interface_residual: 1}
  phases:
    - {optimizer: adam, steps: 50000, learning_rate: 5e-4, surgery: norm-pcgrad, precision: f32}
