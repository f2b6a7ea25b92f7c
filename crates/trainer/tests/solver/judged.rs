//! The estimated errors of trained networks, beside their true ones.

use crate::{error, load, solved};

const PLATE: &str = "
coordinates: [x, y]
subdomains: {left: {shape: {box: {x: [0, 0.5], y: [0, 1]}}}, right: {shape: {box: {x: [0.5, 1], y: [0, 1]}}}}
parameters: {exact: sin(3*x + y)*exp(y)}
equations: [lap(u) - u^3 = lap(exact) - exact^3]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
net: {kind: dense, hidden: [8, 8]}
sampling: {interior: {grid: 16}}
";

const HEAT: &str = "
coordinates: [x]
time: {t: [0, 1]}
split: {t: 2}
domain: {box: {x: [0, 1]}}
parameters: {exact: sin(2*x)*exp(-t)}
equations: [4*u_t = u_xx]
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
net: {kind: dense, hidden: [8, 8]}
sampling: {interior: {grid: 16}}
";

#[test]
fn networks_from_poor_to_excellent_are_judged_within_a_factor_of_three() {
    for text in [PLATE, HEAT] {
        let errors = [("adam", 100), ("gauss-newton", 15), ("gauss-newton", 150)].map(|(optimizer, steps)| {
            let phases = format!("training: {{phases: [{{optimizer: {optimizer}, steps: {steps}}}]}}");
            let solution = solved(&load(&format!("{text}{phases}")));
            let estimate = solution.summary.estimated_error[0].1.unwrap();
            let error = error(&solution);
            assert!(error < 3.0 * estimate && estimate < 3.0 * error, "{error} is estimated as {estimate}");
            error
        });
        assert!(errors[0] > 1e-2 && errors[2] < 1e-4, "{errors:?}");
    }
}
