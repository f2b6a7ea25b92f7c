# What `cargo xtask bench` times: Adam with Norm-PCGrad in f32, unless a row says otherwise.
# Each step count is about a second of work on two cores. README.md describes the keys.

# The four problems. Helmholtz has tanh alone on both sides: XLA's slow sine would flatter us.
- name: poisson2d
  problem: poisson2d
  steps: 25000
  grid_steps: 15000
  peer: {steps: 7000}
- name: helmholtz2d
  problem: helmholtz2d
  set: [net.frequency=null]
  steps: 600
  grid_steps: 500
  peer: {steps: 200}
- name: sine-gordon3d
  problem: sine-gordon3d
  steps: 2500
  grid_steps: 1000
  peer: {steps: 400}
- name: poisson3d
  problem: poisson3d
  steps: 3000
  grid_steps: 200
  peer: {steps: 100}

# The paper's other models.
- name: helmholtz2d-pinn
  problem: helmholtz2d
  set:
    - net.frequency=null
    - "subdomains.square.net={kind: dense, hidden: [32, 32, 32, 32]}"
    - subdomains.square.sampling.interior=16384
  steps: 200
  peer: {steps: 60, arguments: [--square=pinn]}
- name: helmholtz2d-mspinn
  problem: helmholtz2d
  set:
    - net.frequency=null
    - "subdomains.square.sampling.interior={grid: 32, pool: 16, batch: 4}"
  steps: 600
  peer: {steps: 200, arguments: [--square=mspinn]}
- name: poisson3d-chebyshev
  problem: poisson3d
  set: &chebyshev
    - "net.basis={chebyshev: 2}"
    - "net.hidden=[13, 13]"
    - net.rank=10
    - "net.features=[pi, 2*pi]"
  steps: 4000
  grid_steps: 300
  peer: {steps: 100, arguments: [--basis=chebyshev]}
- name: sine-gordon3d-chebyshev
  problem: sine-gordon3d
  set: *chebyshev
  steps: 4000
  grid_steps: 2000
  peer: {steps: 500, arguments: [--basis=chebyshev]}
- name: poisson3d-rbf
  problem: poisson3d
  set: &rbf
    - "net.basis={rbf: 5}"
    - "net.hidden=[7, 7]"
    - net.rank=10
    - "net.features=[pi, 2*pi]"
  steps: 4000
  grid_steps: 300
  peer: {steps: 100, arguments: [--basis=rbf]}
- name: sine-gordon3d-rbf
  problem: sine-gordon3d
  set: *rbf
  steps: 4000
  grid_steps: 2000
  peer: {steps: 500, arguments: [--basis=rbf]}

# Double precision.
- name: poisson2d-f64
  problem: poisson2d
  precision: f64
  steps: 15000
  peer: {steps: 4000}
- name: helmholtz2d-f64
  problem: helmholtz2d
  precision: f64
  set: [net.frequency=null]
  steps: 300
  peer: {steps: 100}
- name: sine-gordon3d-f64
  problem: sine-gordon3d
  precision: f64
  steps: 1500
  peer: {steps: 200}

# SSBroyden. Both sides take the same steps, since line searches get shorter as it goes on.
- name: poisson2d-ssbroyden
  problem: poisson2d
  precision: f64
  set: ["training.phases=[{optimizer: ssbroyden, steps: 200}]"]
  steps: 200
  peer: {steps: 200, arguments: [--optimizer=ssbroyden]}
- name: poisson3d-ssbroyden
  problem: poisson3d
  precision: f64
  set: ["training.phases=[{optimizer: ssbroyden, steps: 30}]"]
  steps: 30
  peer: {steps: 30, arguments: [--optimizer=ssbroyden]}

# Widths that do not fit the vector registers, and a large one.
- name: poisson2d-width20
  problem: poisson2d
  set:
    - "net.hidden=[20, 20, 20]"
    - net.rank=20
  steps: 20000
  peer: {steps: 5000, arguments: [--width=20]}
- name: poisson2d-width50
  problem: poisson2d
  set:
    - "net.hidden=[50, 50, 50]"
    - net.rank=50
  steps: 6000
  peer: {steps: 2000, arguments: [--width=50]}
- name: poisson2d-width128
  problem: poisson2d
  set:
    - "net.hidden=[128, 128, 128]"
    - net.rank=128
  steps: 1500
  peer: {steps: 500, arguments: [--width=128]}
- name: helmholtz2d-width20
  problem: helmholtz2d
  set:
    - net.frequency=null
    - "subdomains.square.net.hidden=[20, 20, 20]"
    - subdomains.square.net.rank=20
    - "subdomains.rim.net.hidden=[20, 20, 20, 20]"
  steps: 1000
  peer: {steps: 300, arguments: [--width=20]}
- name: helmholtz2d-width50
  problem: helmholtz2d
  set:
    - net.frequency=null
    - "subdomains.square.net.hidden=[50, 50, 50]"
    - subdomains.square.net.rank=50
    - "subdomains.rim.net.hidden=[50, 50, 50, 50]"
  steps: 300
  peer: {steps: 100, arguments: [--width=50]}
- name: helmholtz2d-width128
  problem: helmholtz2d
  set:
    - net.frequency=null
    - "subdomains.square.net.hidden=[128, 128, 128]"
    - subdomains.square.net.rank=128
    - "subdomains.rim.net.hidden=[128, 128, 128, 128]"
  steps: 60
  peer: {steps: 20, arguments: [--width=128]}
- name: sine-gordon3d-width20
  problem: sine-gordon3d
  set:
    - "net.hidden=[20, 20, 20]"
    - net.rank=20
  steps: 3000
  peer: {steps: 500, arguments: [--width=20]}
- name: sine-gordon3d-width50
  problem: sine-gordon3d
  set:
    - "net.hidden=[50, 50, 50]"
    - net.rank=50
  steps: 1200
  peer: {steps: 300, arguments: [--width=50]}
- name: sine-gordon3d-width128
  problem: sine-gordon3d
  set:
    - "net.hidden=[128, 128, 128]"
    - net.rank=128
  steps: 300
  peer: {steps: 100, arguments: [--width=128]}

# Point counts that do not fit the tiles.
- name: poisson2d-odd
  problem: poisson2d
  set:
    - sampling.interior.grid=37
    - sampling.boundary.grid=37
    - sampling.interface.grid=37
  steps: 20000
  peer: {steps: 6000, arguments: [--grid=37]}
- name: helmholtz2d-odd
  problem: helmholtz2d
  set:
    - net.frequency=null
    - subdomains.square.sampling.interior.grid=101
    - subdomains.rim.sampling.interior=5003
    - sampling.interface.grid=101
  steps: 600
  peer: {steps: 200, arguments: [--grid=101, --scattered=5003]}
- name: sine-gordon3d-odd
  problem: sine-gordon3d
  set:
    - sampling.interior.grid=29
    - sampling.boundary.grid=29
    - sampling.interface.grid=29
  steps: 2500
  peer: {steps: 400, arguments: [--grid=29]}

# Four times the points an axis, which is 64 times the grid.
- name: poisson3d-grid256
  problem: poisson3d
  set:
    - subdomains.hub.sampling.interior.grid=256
    - sampling.interior.grid=256
    - sampling.boundary.grid=256
    - sampling.interface.grid=256
  steps: 1000

# The torch engine against eager PyTorch.
- name: poisson2d-torch
  problem: poisson2d
  engine: torch
  steps: 200
  peer: {steps: 200}
- name: helmholtz2d-torch
  problem: helmholtz2d
  engine: torch
  set: [net.frequency=null]
  steps: 80
  peer: {steps: 80}
- name: sine-gordon3d-torch
  problem: sine-gordon3d
  engine: torch
  steps: 80
  peer: {steps: 80}
- name: poisson3d-torch
  problem: poisson3d
  engine: torch
  steps: 80
  peer: {steps: 30}
