# The rows that `cargo xtask accuracy` measures, under the names of their tables in docs/accuracy.md.
#
#   problem  A built-in, or a path from the root of the repository.
#   set      Arguments of `seamline solve --set`.
#   offset   Scores the fields less this constant, which would hide their errors.
#   deepxde  The peer's name for the problem, and its steps of Adam and L-BFGS. Adam's are those of DeepXDE's
#            example, and 15,000 is DeepXDE's default cap on L-BFGS.
#   meshes   Multiples of the default finite-element resolution, for the figure.
#   same_as  The row of `deepxde` that solves the same problem, for the figure.
#
# The tables `hard` and `outside` have a row for each file in the folder of that name.

targets:
  - {name: sine-gordon3d, problem: sine-gordon3d}
  - {name: helmholtz2d, problem: helmholtz2d}
  - {name: poisson2d, problem: poisson2d}
  - name: poisson2d-horizontal
    problem: poisson2d
    set:
      - "subdomains={bottom: {shape: {box: {x: [0, 1], y: [0, 0.46]}}}, top: {shape: {box: {x: [0, 1], y: [0.46, 1]}}}}"
  - {name: poisson3d, problem: poisson3d}
  - {name: xpinn-islands, problem: xpinn-islands}
  - {name: neumann-hole, problem: neumann-hole}
  - {name: robin, problem: robin}
  - {name: two-layer-slab, problem: two-layer-slab, offset: 293.15}
  - {name: four-holes, problem: four-holes}

cases:
  - {name: cantilever, problem: cantilever}
  - {name: kovasznay, problem: kovasznay}
  - {name: fast-oscillator, problem: fast-oscillator}
  - {name: two-mode-wave, problem: two-mode-wave}
  - {name: cooling-plate, problem: cooling-plate, offset: 300}
  - {name: burgers, problem: burgers}
  - {name: inverse-diffusivity, problem: inverse-diffusivity}

further:
  - {name: angle-bar, problem: benchmarks/problems/angle-bar.yaml}
  - {name: checkerboard, problem: benchmarks/problems/checkerboard.yaml}
  - {name: clamped-plate, problem: benchmarks/problems/clamped-plate.yaml}
  - {name: hollow-ball, problem: benchmarks/problems/hollow-ball.yaml}
  - {name: insulated-pipe, problem: benchmarks/problems/insulated-pipe.yaml}
  - {name: liouville, problem: benchmarks/problems/liouville.yaml}
  - {name: micro-heater, problem: benchmarks/problems/micro-heater.yaml}
  - {name: plume, problem: benchmarks/problems/plume.yaml}
  - {name: ripples, problem: benchmarks/problems/ripples.yaml}
  - {name: stepped-block, problem: benchmarks/problems/stepped-block.yaml}

deepxde:
  - name: deepxde-l-shape
    problem: benchmarks/problems/l-shape.yaml
    deepxde: {problem: l-shape, adam: 50000, lbfgs: 15000}
    meshes: [0.0625, 0.125, 0.25, 0.5, 1]
  - name: deepxde-robin
    problem: robin
    deepxde: {problem: robin, adam: 10000, lbfgs: 15000}
  - name: deepxde-cantilever
    problem: cantilever
    deepxde: {problem: cantilever, adam: 10000, lbfgs: 15000}
  - name: deepxde-neumann-hole
    problem: neumann-hole
    deepxde: {problem: neumann-hole, adam: 5000, lbfgs: 2000}
    meshes: [0.0625, 0.125, 0.25, 0.5, 1, 2]

speed:
  - {name: speed-four-holes, problem: benchmarks/speed/four-holes.yaml}
  - {name: speed-l-shape, problem: benchmarks/speed/l-shape.yaml, same_as: deepxde-l-shape}
  - {name: speed-cavity, problem: benchmarks/speed/cavity.yaml}
  - {name: speed-cantilever, problem: benchmarks/speed/cantilever.yaml}
  - {name: speed-heat-sink, problem: benchmarks/speed/heat-sink.yaml}
