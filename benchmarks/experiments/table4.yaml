# As in the paper, a run with SSBroyden is in f64 throughout and has surgery only under Adam.
title: "Table 4: 2D Poisson, gradient surgery and SSBroyden"
problem: paper/poisson2d
errors: [Ω1, Ω2]
rows:
  - label: No surgery
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: &budget {full: 150000, short: 150000, ms: 0.04}}
    paper: {errors: [[0.09595, 0.00808], [0.06512, 0.00371]], ms_per_step: 7.47}
  - label: ConFIG
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: config, precision: f32,
         budget: *budget}
    paper: {errors: [[0.51062, 0.00466], [0.61174, 0.00881]], ms_per_step: 6.27}
  - label: PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.06814, 0.00443], [0.05617, 0.00359]], ms_per_step: 8.19}
  - label: Norm-PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.01598, 0.00241], [0.01947, 0.00916]], ms_per_step: 8.11}
  - label: IMTL-G
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: imtl-g, precision: f32,
         budget: *budget}
  - label: SSBroyden
    phases:
      - {optimizer: ssbroyden, budget: {full: 150000, short: 8000, ms: 4}}
    paper: {errors: [[0.02256, 0.00338], [0.01598, 0.00176]], ms_per_step: 31}
  - label: Norm-PCGrad for 10000, then SSBroyden
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f64,
         budget: {full: 10000, short: 10000, ms: 0.08}}
      - {optimizer: ssbroyden, budget: {full: 140000, short: 8000, ms: 4}}
    paper: {errors: [[0.01796, 0.00207], [0.01487, 0.00837]], ms_per_step: 30.78}
  - label: Norm-PCGrad for 50000, then SSBroyden
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f64,
         budget: {full: 50000, short: 50000, ms: 0.08}}
      - {optimizer: ssbroyden, budget: {full: 100000, short: 8000, ms: 4}}
    paper: {errors: [[0.01632, 0.00673], [0.01252, 0.00311]], ms_per_step: 30.71}
