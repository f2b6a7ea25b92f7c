# The paper gives no step count for this problem: 50,000 is a reconstruction.
title: "Table 7: 3D sine-Gordon, gradient surgery"
problem: paper/sine-gordon3d
errors: [Ω1, Ω2, Ω1∩Ω2]
rows:
  - label: No surgery
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: &budget {full: 50000, short: 50000, ms: 0.6}}
    paper: {errors: [[0.2154, 0.1765], [0.2543, 0.2947], [0.0705, 0.0158]], ms_per_step: 5.89}
  - label: ConFIG
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: config, precision: f32,
         budget: *budget}
    paper: {errors: [[0.5092, 0.4421], [0.3821, 0.2579], [0.1045, 0.0733]], ms_per_step: 3.84}
  - label: PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.1646, 0.1064], [0.2199, 0.2659], [0.0353, 0.0244]], ms_per_step: 6.62}
  - label: Norm-PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.1585, 0.0576], [0.1658, 0.1830], [0.0296, 0.0111]], ms_per_step: 6.64}
