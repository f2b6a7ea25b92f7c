//! Outputs, balances, integrals and exports.

mod balances;
mod exports;
mod integrals;
mod outputs;

use seamline_cells::{Settings, Solver};
use seamline_model::Model;
use seamline_pde_zoo::Source;
use seamline_problem::Problem;
use seamline_trainer::{Options, Run, solve};

const HOLED_PLATE: &str = "
coordinates: [x, y]
domain:
  difference:
    - {box: {x: [0, 2], y: [0, 1]}}
    - {ball: {center: [0.7, 0.4], radius: 0.25}, name: hole}
    - {ball: {center: [1.501, 0.502], radius: 0.001}}
";
const OVERLAPPING: &str = "
coordinates: [x, y]
subdomains:
  left: {shape: {box: {x: [0, 0.7], y: [0, 1]}}}
  right: {shape: {box: {x: [0.3, 1], y: [0, 1]}}}
";
const NOTCHED: &str = "
coordinates: [x, y]
domain: {polygon: [[0, 0], [1, 0], [1, 0.37], [0.61, 0.37], [0.61, 1], [0, 1]]}
";
const HOLLOW_CUBE: &str = "
coordinates: [x, y, z]
domain:
  difference:
    - {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}
    - {ball: {center: [0.4, 0.5, 0.55], radius: 0.3}, name: cavity}
";
const COOLING: &str = "
coordinates: [x]
time: {t: [0, 2]}
domain: {box: {x: [0, 1]}}
split: {x: 2, t: 2}
initial: [u = sin(pi*x)]
";

/// A network that is barely trained, for what holds of any model.
fn run(layout: &str) -> Run {
    let equation = if layout.contains("time") { "u_t = lap(u)" } else { "lap(u) = 1" };
    let text = format!(
        "{layout}equations: [{equation}]
boundary: [{{condition: u = 0}}]
net: {{hidden: [6]}}
sampling: {{interior: 32}}
training: {{phases: [{{optimizer: adam, steps: 1}}]}}"
    );
    let problem = Source::from_text("test", &text, ".").load().unwrap();
    Run { solution: solve(&problem, &Options::default(), &mut ()).unwrap(), problem }
}

/// The same problem with a model of cells, which jumps between them since it is coarse.
fn run_with_cells(layout: &str) -> Run {
    let mut run = run(layout);
    run.solution.model = Solved::new(&run.problem.text, 1e-2).model;
    run
}

/// A problem, solved with cells.
struct Solved {
    problem: Problem,
    model: Model,
    richer: Model,
}

impl Solved {
    fn new(text: &str, tolerance: f64) -> Self {
        let problem = Source::from_text("test", text, ".").load().unwrap();
        let mut solver = Solver::new(&problem, Settings { tolerance, ..Settings::default() }).unwrap();
        solver.run();
        let answer = solver.answer();
        let [model, richer] = [answer.model, answer.richer].map(|cells| Model::Cells { cells, unknowns: Vec::new() });
        Self { problem, model, richer }
    }
}
