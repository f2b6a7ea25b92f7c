problem: paper/poisson2d
seeds: [1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
rows:
  - {label: &none No surgery, set: {training.phases.0.surgery: sum}}
  - {label: &light "No surgery, boundary weight 1", set: {training.phases.0.surgery: sum, training.weights.boundary: 1}}
  - {label: &heavy "No surgery, boundary weight 60", set: {training.phases.0.surgery: sum, training.weights.boundary: 60}}
  - {label: &scaled "No surgery, scaled", set: {training.phases.0.surgery: sum, training.scaling: auto}}
  - {label: &none-residual "No surgery, residual matched", set: {training.phases.0.surgery: sum, interfaces.match: &all [value, gradient, residual]}}
  - {label: &norm Norm-PCGrad}
  - {label: &residual "Norm-PCGrad, residual matched", set: {interfaces.match: *all}}
  - {label: &decay "Norm-PCGrad, decaying rate", set: {training.phases.0.final_learning_rate: 5.0e-6}}
  - {label: &scattered "Norm-PCGrad, no corner points", set: {sampling.boundary: 96}}
  - {label: &early "SSBroyden, early", set: {training.phases.0: {optimizer: ssbroyden, steps: 2000}}}
  - {label: &late "SSBroyden, late", set: {training.phases.0: {optimizer: ssbroyden, steps: 6000}}}
notes:
  title: "Study: what decides the ranking on 2D Poisson"
  text: >-
    Each row changes one thing in the built-in paper/poisson2d, on seeds that no table uses. A boundary weight of 60 is the
    paper's 20 on each of three faces, summed. The rate decays to a hundredth. The scaled row brings coordinates and
    residuals to order one, and its losses are in those units. Every measure is a mean over the two subdomains. Losses are
    unweighted mean squares on the training points. The best-loss error is that of the recorded step with the least loss.
    The node error is on a 51 × 51 grid that includes edges and corners.
  short: 0.1
  pooled: true
  columns: [error, best-loss error, node error, equation loss, boundary loss]
  claims:
    - {says: Norm-PCGrad leaves the equation's loss ten times higher than no surgery does., measure: equation loss, lower: [*none], than: [*norm], factor: 10}
    - {says: "In return, it fits the boundary better.", measure: boundary loss, lower: [*norm], than: [*none]}
    - {says: "Without surgery, a lighter boundary weight raises the error.", lower: [*none], than: [*light]}
    - {says: A heavier one lowers it., lower: [*heavy], than: [*none]}
    - {says: Scaling without surgery beats every setting of Norm-PCGrad., lower: [*scaled], than: [*norm, *residual, *decay, *scattered]}
    - {says: Matching residuals lowers Norm-PCGrad's error., lower: [*residual], than: [*norm]}
    - {says: A decaying rate lowers it., lower: [*decay], than: [*norm]}
    - {says: Keeping points off the corners lowers it., lower: [*scattered], than: [*norm]}
    - {says: The iterate of least loss favours Norm-PCGrad., measure: best-loss error, lower: [*norm], than: [*none]}
    - {says: Scoring on nodes that include the corners favours Norm-PCGrad., measure: node error, lower: [*norm], than: [*none]}
    - {says: SSBroyden goes on lowering the equation's loss on its points., measure: equation loss, lower: [*late], than: [*early]}
    - {says: "Meanwhile its error rises, so it overfits them.", lower: [*early], than: [*late]}
    - {says: "Stopped early, it beats Norm-PCGrad.", lower: [*early], than: [*norm, *residual]}
