//! Integrals and exports. They hold for any network, so the runs are barely trained.

mod exports;
mod integrals;

use seamline_pde_zoo::Source;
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
