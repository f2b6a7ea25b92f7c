# Each surgery method and each optimizer. Methods that normalise gradients turn chaotic soonest, and get 60 steps.
problem: paper/poisson2d
set: {training.phases.0: {optimizer: adam, steps: 60, learning_rate: 2.0e-3, final_learning_rate: 1.0e-5}}
rows:
  - label: no surgery
    set: {training.phases.0: &longer {optimizer: adam, steps: 1000, learning_rate: 1.0e-3, final_learning_rate: 1.0e-6, surgery: sum}}
  - {label: PCGrad, set: {training.phases.0: *longer, training.phases.0.surgery: pcgrad}}
  - {label: Norm-PCGrad, set: {training.phases.0.surgery: norm-pcgrad}, notes: {torch: true}}
  - {label: default surgery}
  - {label: ConFIG, set: {training.phases.0.surgery: config}}
  - {label: IMTL-G, set: {training.phases.0.surgery: imtl-g}}
  - label: dense, f64, decaying rate, flux
    set:
      net: {kind: dense, hidden: [16, 16]}
      interfaces.match: [value, flux]
      training.phases.0: {optimizer: adam, steps: 500, learning_rate: 1.0e-2, final_learning_rate: 1.0e-3, surgery: sum, precision: f64}
  - {label: SSBroyden, set: {training.phases.0: {optimizer: ssbroyden, steps: 30}}}
  - {label: SSBFGS, set: {training.phases.0: {optimizer: ssbfgs, steps: 45}}}
  - {label: BFGS, set: {training.phases.0: {optimizer: bfgs, steps: 30}}}
  - {label: L-BFGS, set: {training.phases.0: {optimizer: lbfgs, steps: 30}}}
  - label: Gauss-Newton
    set: {net: {kind: dense, hidden: [8, 8]}, training.phases.0: {optimizer: gauss-newton, steps: 20}}
    notes: {torch: true}
