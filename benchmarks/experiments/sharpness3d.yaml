problem: paper/poisson3d
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
set:
  training.phases.0.steps: 30000
  training.phases.0.learning_rate: 2.0e-3
  subdomains.hub.sampling.interior.grid: 16
  sampling: {interior: {grid: 16}, boundary: {grid: 16}, interface: {grid: 16}, sequence: uniform}
rows:
  - label: &none-sine No surgery, sine
    set:
      boundary.0.condition: &sine u = sin(pi*x)*sin(pi*y)
      training.phases.0.surgery: sum
  - {label: "PCGrad, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: pcgrad}}
  - {label: &norm-sine "Norm-PCGrad, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: norm-pcgrad}}
  - {label: &damped-sine "Damped PCGrad, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: damped-pcgrad}}
  - {label: "ConFIG, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: config}}
  - {label: "IMTL-G, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: imtl-g}}
  - {label: "MGDA, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: mgda}}
  - {label: "UPGrad, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: upgrad}}
  - {label: "DualProj, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: dualproj}}
  - {label: "CAGrad, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: cagrad}}
  - {label: "Aligned-MTL, sine", set: {boundary.0.condition: *sine, training.phases.0.surgery: aligned-mtl}}
  - label: &none-ramp No surgery, ramp
    set:
      boundary.0.condition: &ramp u = min(1, min(x, 1 - x)/0.1)*min(1, min(y, 1 - y)/0.1)
      training.phases.0.surgery: sum
  - {label: "PCGrad, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: pcgrad}}
  - {label: &norm-ramp "Norm-PCGrad, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: norm-pcgrad}}
  - {label: &damped-ramp "Damped PCGrad, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: damped-pcgrad}}
  - {label: "ConFIG, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: config}}
  - {label: "IMTL-G, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: imtl-g}}
  - {label: "MGDA, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: mgda}}
  - {label: "UPGrad, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: upgrad}}
  - {label: "DualProj, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: dualproj}}
  - {label: "CAGrad, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: cagrad}}
  - {label: "Aligned-MTL, ramp", set: {boundary.0.condition: *ramp, training.phases.0.surgery: aligned-mtl}}
  - {label: &none-jump "No surgery, jump", set: {training.phases.0.surgery: sum}}
  - {label: "PCGrad, jump", set: {training.phases.0.surgery: pcgrad}}
  - {label: &norm-jump "Norm-PCGrad, jump", set: {training.phases.0.surgery: norm-pcgrad}}
  - {label: &damped-jump "Damped PCGrad, jump", set: {training.phases.0.surgery: damped-pcgrad}}
  - {label: "ConFIG, jump", set: {training.phases.0.surgery: config}}
  - {label: "IMTL-G, jump", set: {training.phases.0.surgery: imtl-g}}
  - {label: "MGDA, jump", set: {training.phases.0.surgery: mgda}}
  - {label: "UPGrad, jump", set: {training.phases.0.surgery: upgrad}}
  - {label: "DualProj, jump", set: {training.phases.0.surgery: dualproj}}
  - {label: "CAGrad, jump", set: {training.phases.0.surgery: cagrad}}
  - {label: "Aligned-MTL, jump", set: {training.phases.0.surgery: aligned-mtl}}
notes:
  title: "Study: the sharpness of the boundary data in 3D"
  text: >-
    The problem is paper/poisson3d on grids of 16 a side, for 30,000 steps at four times the paper's learning rate. That
    shows what Table 5 shows in a fifteenth of the time. The floor is sin(πx) sin(πy), or a ramp from 1 to 0 within 0.1
    of the walls, or 1 with a jump at the walls. Errors are means over the subdomains.
  short: 0.1
  on_request: true
  crossed: true
  columns: [error]
  claims:
    - {says: "With the sine, Norm-PCGrad is more accurate than no surgery.", lower: [*norm-sine], than: [*none-sine]}
    - {says: So it is with the ramp., lower: [*norm-ramp], than: [*none-ramp]}
    - {says: So it is with the jump., lower: [*norm-jump], than: [*none-jump]}
    - {says: "With the sine, Damped PCGrad is more accurate than no surgery.", lower: [*damped-sine], than: [*none-sine]}
    - {says: So it is with the ramp., lower: [*damped-ramp], than: [*none-ramp]}
    - {says: So it is with the jump., lower: [*damped-jump], than: [*none-jump]}
    - {says: "With the jump, Damped PCGrad is more accurate than Norm-PCGrad.", lower: [*damped-jump], than: [*norm-jump]}
