problem: paper/helmholtz2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
rows:
  - label: PINN-PINN, no surgery
    set:
      subdomains.square.net: {kind: dense, hidden: [32, 32, 32, 32]}
      subdomains.square.sampling.interior: 16384
      training.phases.0.surgery: sum
    notes: {short: 0.02, paper: {error: [1.2090 ± 0.6386, 0.9681 ± 0.8690], time: [1.89]}}
  - label: &none SPINN-PINN, no surgery
    set: {training.phases.0.surgery: sum}
    notes: {paper: {error: [1.0781 ± 0.2099, 0.9288 ± 0.1944], time: [1.29]}}
  - label: &m-none mSPINN-PINN, no surgery
    set: {subdomains.square.sampling.interior: &pool {grid: 32, pool: 16, batch: 4}, training.phases.0.surgery: sum}
    notes: {paper: {error: [0.4386 ± 0.5898, 0.4792 ± 0.2820], time: [11.73]}}
  - label: &config SPINN-PINN, ConFIG
    set: {training.phases.0.surgery: config}
    notes: {paper: {error: [1.1147 ± 0.1307, 0.7966 ± 0.0889], time: [2.52]}}
  - label: &norm SPINN-PINN, Norm-PCGrad
    set: {training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.1312 ± 0.0314, 0.1655 ± 0.0125], time: [3.75]}}
  - label: &pcgrad SPINN-PINN, PCGrad
    set: {training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.4569 ± 0.6389, 0.2146 ± 0.2333], time: [3.71]}}
  - label: &m-pcgrad mSPINN-PINN, PCGrad
    set: {subdomains.square.sampling.interior: *pool, training.phases.0.surgery: pcgrad}
    notes: {paper: {error: [0.0785 ± 0.0591, 0.0885 ± 0.0659], time: [12.96]}}
  - label: &m-norm mSPINN-PINN, Norm-PCGrad
    set: {subdomains.square.sampling.interior: *pool, training.phases.0.surgery: norm-pcgrad}
    notes: {paper: {error: [0.1577 ± 0.0652, 0.1382 ± 0.0240], time: [12.81]}}
  - label: SPINN-PINN, IMTL-G
    set: {training.phases.0.surgery: imtl-g}
    notes: {short_only: true}
notes:
  title: "Table 3: 2D Helmholtz, gradient surgery"
  text: The set-up is that of Table 2, whose runs the rows without surgery share. mSPINN has a batch of 4.
  short: 0.08
  columns: [error, time]
  counts:
    conflicts: 7
    points: {equation square: 16384, equation rim: 5312, boundary square: 4, boundary rim: 2000, interface square|rim: 512}
  figures:
    - {name: helmholtz-solution, kind: solution, rows: [*none, *norm], caption: The solution.}
    - {name: helmholtz-errors, kind: errors, rows: [*none, *m-none, *config, *pcgrad, *norm, *m-norm], caption: Absolute error., key: true}
    - name: helmholtz-interface
      kind: {profile: {from: [0.7071067811865476, -0.7071067811865476], to: [0.7071067811865476, 0.7071067811865476]}}
      rows: [*none, *m-none, *config, *pcgrad, *norm, *m-norm]
      caption: Both networks along the square's right edge.
    - {name: helmholtz-cosines, kind: cosines, rows: [*none, *config, *pcgrad, *norm], caption: Gradient conflicts.}
    - {name: helmholtz-seeds, kind: seeds, rows: [*none, *pcgrad, *norm], caption: Sensitivity to the seed.}
  claims:
    - {section: 3.1.2, says: Norm-PCGrad is more accurate than no surgery., lower: [*norm], than: [*none]}
    - {section: 3.1.2, says: PCGrad is more accurate than no surgery., lower: [*pcgrad], than: [*none]}
    - {section: 3.1.2, says: ConFIG is less accurate than Norm-PCGrad., lower: [*norm], than: [*config]}
    - {section: 3.1.2, says: mSPINN improves on SPINN under PCGrad., lower: [*m-pcgrad], than: [*pcgrad]}
    - {section: 3.1.2, says: SPINN with Norm-PCGrad steps faster than mSPINN with it., measure: time, lower: [*norm], than: [*m-norm]}
    - {section: 3.1.2, says: "Without surgery, gradients conflict in Ω2.", measure: term cosine, part: 2, lower: [*none], than: [0]}
    - {section: 3.1.2, says: Norm-PCGrad aligns the gradients best., measure: term cosine, lower: [*none, *config, *pcgrad], than: [*norm]}
    - {section: 3.1.3, says: Norm-PCGrad is more accurate than PCGrad., lower: [*norm], than: [*pcgrad]}
    - {section: 3.1.3, says: Norm-PCGrad depends less on the seed than PCGrad., deviation: true, lower: [*norm], than: [*pcgrad]}
