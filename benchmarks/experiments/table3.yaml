# The paper gives no step count for this problem: 50,000 is a reconstruction.
title: "Table 3: 2D Helmholtz, gradient surgery"
problem: paper/helmholtz2d
errors: [Ω1, Ω2]
rows:
  - label: PINN-PINN, no surgery
    set:
      - "subdomains.square.net={kind: dense, hidden: [32, 32, 32, 32]}"
      - subdomains.square.sampling.interior=16384
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: {full: 50000, short: 12000, ms: 9}}
    paper: {errors: [[1.2090, 0.6386], [0.9681, 0.8690]], ms_per_step: 1.89}
  - label: SPINN-PINN, no surgery
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: &budget {full: 50000, short: 12000, ms: 3}}
    paper: {errors: [[1.0781, 0.2099], [0.9288, 0.1944]], ms_per_step: 1.29}
  - label: mSPINN-PINN, no surgery
    set: &mspinn
      - "subdomains.square.sampling.interior={grid: 32, pool: 16, batch: 4}"
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: sum, precision: f32,
         budget: *budget}
    paper: {errors: [[0.4386, 0.5898], [0.4792, 0.2820]], ms_per_step: 11.73}
  - label: SPINN-PINN, ConFIG
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: config, precision: f32,
         budget: *budget}
    paper: {errors: [[1.1147, 0.1307], [0.7966, 0.0889]], ms_per_step: 2.52}
  - label: SPINN-PINN, Norm-PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.1312, 0.0314], [0.1655, 0.0125]], ms_per_step: 3.75}
  - label: SPINN-PINN, PCGrad
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.4569, 0.6389], [0.2146, 0.2333]], ms_per_step: 3.71}
  - label: mSPINN-PINN, PCGrad
    set: *mspinn
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.0785, 0.0591], [0.0885, 0.0659]], ms_per_step: 12.96}
  - label: mSPINN-PINN, Norm-PCGrad
    set: *mspinn
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: norm-pcgrad, precision: f32,
         budget: *budget}
    paper: {errors: [[0.1577, 0.0652], [0.1382, 0.0240]], ms_per_step: 12.81}
  - label: SPINN-PINN, IMTL-G
    phases:
      - {optimizer: adam, learning_rate: 5.0e-4, surgery: imtl-g, precision: f32,
         budget: *budget}
