problem: paper/helmholtz2d
seeds: [12, 123, 1234, 12345, 44, 444, 4444, 5, 55, 555]
set: {training.phases.0.surgery: sum}
rows:
  - label: PINN-PINN
    set:
      subdomains.square.net: {kind: dense, hidden: [32, 32, 32, 32]}
      subdomains.square.sampling.interior: 16384
    notes: {short: 0.02, paper: {error: [0.7617, 0.6729], time: [62.44]}}
  - label: SPINN-PINN
    notes: {paper: {error: [1.0291, 0.9466], time: [24.26]}}
  - label: mSPINN-PINN, batch 2
    set: {subdomains.square.sampling.interior: {grid: 32, pool: 16, batch: 2}}
    notes: {paper: {error: [0.0733, 0.2532], time: [60.98]}}
  - label: mSPINN-PINN, batch 4
    set: {subdomains.square.sampling.interior: {grid: 32, pool: 16, batch: 4}}
    notes: {paper: {error: [0.0387, 0.2300], time: [87.91]}}
notes:
  title: "Table 2: 2D Helmholtz, architectures without surgery"
  text: >-
    Ω1 is the square inscribed in the unit disc, and Ω2 is the rim around it. Only values are matched across the
    interface, as in the paper. The paper gives no step count or network sizes for this problem.
  short: 0.08
  columns: [error, time]
  figures:
    - {name: helmholtz-points, kind: points, rows: [SPINN-PINN], caption: Collocation points of each term.}
    - name: helmholtz-grids
      kind: {close-up: [[0.5, 0.85], [0.5, 0.85]]}
      rows: [PINN-PINN, SPINN-PINN, "mSPINN-PINN, batch 4"]
      caption: Scattered points, one grid and 16 staggered grids, near a corner of the square.
  claims:
    - {section: 3.1.1, says: SPINN-PINN steps faster than PINN-PINN., measure: time, lower: [SPINN-PINN], than: [PINN-PINN]}
    - {section: 3.1.1, says: SPINN-PINN is less accurate than PINN-PINN., lower: [PINN-PINN], than: [SPINN-PINN]}
    - {section: 3.1.1, says: mSPINN is more accurate than both., lower: ["mSPINN-PINN, batch 4"], than: [PINN-PINN, SPINN-PINN]}
    - {section: 3.1.1, says: mSPINN has a tenth of PINN-PINN's error in Ω1., part: 1, lower: ["mSPINN-PINN, batch 4"], than: [PINN-PINN], factor: 10}
    - {section: 3.1.1, says: A batch of 4 is more accurate than one of 2., lower: ["mSPINN-PINN, batch 4"], than: ["mSPINN-PINN, batch 2"]}
