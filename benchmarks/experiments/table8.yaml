# The paper names neither its step count nor its five features: both are reconstructions.
title: "Table 8: 3D sine-Gordon, FEKAN"
problem: paper/sine-gordon3d
errors: [Ω1, Ω2, Ω1∩Ω2]
rows:
  - label: Chebyshev, no surgery
    set: &chebyshev
      - "net.basis={chebyshev: 2}"
      - "net.hidden=[13, 13]"
      - "net.rank=10"
      - "net.features=[pi, 2*pi]"
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: &budget {full: 50000, short: 50000, ms: 0.6}}
    paper: {errors: [[0.2020, 0.0712], [0.1778, 0.0393], [0.2565, 0.0393]], ms_per_step: 72.45}
  - label: Chebyshev, Norm-PCGrad
    set: *chebyshev
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.0829, 0.0677], [0.1322, 0.1862], [0.0466, 0.0128]], ms_per_step: 73.13}
  - label: RBF, no surgery
    set: &rbf
      - "net.basis={rbf: 5}"
      - "net.hidden=[7, 7]"
      - "net.rank=10"
      - "net.features=[pi, 2*pi]"
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: *budget}
    paper: {errors: [[0.2719, 0.0961], [0.2628, 0.0245], [0.2395, 0.0757]], ms_per_step: 61.56}
  - label: RBF, Norm-PCGrad
    set: *rbf
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.1301, 0.0671], [0.1422, 0.0870], [0.0865, 0.0240]], ms_per_step: 62.34}
