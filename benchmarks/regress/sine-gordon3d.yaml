# A nonlinear equation, at frequencies that a short run can learn. The phases break the symmetry, which would leave some
# gradients as rounding noise for Adam to amplify.
problem: paper/sine-gordon3d
set:
  parameters.exact: (1 + 0.3*x - 0.3*y)*cos(4*x + 1)*cos(4*y + 0.5)*cos(2*z + 0.7)
  sampling: {interior: {grid: 16}, boundary: {grid: 16}, interface: {grid: 16}}
  training.phases.0: {optimizer: adam, steps: 400, learning_rate: 1.0e-3, final_learning_rate: 1.0e-4, surgery: sum}
rows:
  - {label: SPINN, notes: {torch: true}}
  - label: Chebyshev FEKAN
    set:
      net: {kind: separable, hidden: [13, 13], rank: 10, basis: {chebyshev: 2}, features: [pi, 2*pi]}
      training.phases.0.learning_rate: 3.0e-2
