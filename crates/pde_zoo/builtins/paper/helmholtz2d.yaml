# helmholtz2d with the paper's set-up, reconstructed: a separable square in a dense rim
extends: helmholtz2d
name: paper/helmholtz2d
points:
  - {at: [-h, -h], condition: u = exact}
  - {at: [-h, h], condition: u = exact}
  - {at: [h, -h], condition: u = exact}
  - {at: [h, h], condition: u = exact}
subdomains:
  square:
    net: {kind: separable, hidden: [32, 32, 32], rank: 32}
    sampling: {interior: {grid: 128}}
  rim:
    net: {kind: dense, hidden: [32, 32, 32, 32]}
    sampling: {interior: 5312, boundary: 2000}
net: {basis: tanh, frequency: 100}
sampling:
  interface: {grid: 128}
  sequence: uniform
interfaces:
  match: [value]
training:
  scaling: none
  weights: {equation: 1, boundary: 20, interface: 20, interface_derivatives: 1, interface_residual: 1}
  phases:
    - {optimizer: adam, steps: 50000, learning_rate: 5e-4, surgery: norm-pcgrad, precision: f32}
