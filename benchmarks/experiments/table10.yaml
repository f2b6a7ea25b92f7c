problem: paper/poisson2d
rows:
  - label: &pinn PINN-PINN, touching
    set: {net: &dense {kind: dense, hidden: [16, 16, 16], basis: tanh}}
    notes: {paper: {time: [46.66]}}
  - label: &pinn-overlap PINN-PINN, overlapping
    set:
      net: *dense
      subdomains: &overlapping
        left: {shape: {box: {x: [0, 0.5], y: [0, 1]}}}
        right: {shape: {box: {x: [0.42, 1], y: [0, 1]}}}
    notes: {paper: {time: [54.33]}}
  - label: &spinn SPINN-SPINN, touching
    notes: {paper: {time: [3.50]}}
  - label: &spinn-overlap SPINN-SPINN, overlapping
    set: {subdomains: *overlapping}
    notes: {paper: {time: [3.72]}}
notes:
  title: "Table 10: 2D Poisson, the cost of a step"
  text: >-
    Both architectures have the same points and hidden layers, and step by Adam with Norm-PCGrad. The overlap is
    0.42 < x < 0.5, with a grid of 32 a side.
  columns: [time]
  claims:
    - {section: D, says: SPINN-SPINN steps faster than PINN-PINN., measure: time, lower: [*spinn, *spinn-overlap], than: [*pinn, *pinn-overlap]}
    - {section: D, says: It does so about 13 times., measure: time, lower: [*spinn], than: [*pinn], factor: 10}
