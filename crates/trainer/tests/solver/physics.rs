//! Vector and complex fields, bodies of revolution, tables, confined fields and loads, each against a closed form.

use std::f64::consts::PI;

use seamline_pde_zoo::{FieldKind, Form, Interpolation, Statement};
use seamline_trainer::{Run, Source};

use crate::cases::{assert_doubted, trusted};
use crate::{error, solved};

#[track_caller]
fn exact(name: &str, tolerance: f64) -> Run {
    let run = trusted(&format!("physics/{name}"));
    assert!(error(&run.solution) < tolerance, "{name}: {:e}", error(&run.solution));
    run
}

/// Asserts that an output is near its true value, and that its own error is known.
#[track_caller]
fn assert_output(run: &Run, name: &str, expected: f64, tolerance: f64) {
    let output = run.solution.summary.outputs.iter().find(|output| output.name == name).unwrap();
    assert!((output.value / expected - 1.0).abs() < tolerance && output.error.is_some(), "{output:?}");
}

#[test]
fn the_gallery_s_physics_has_its_published_values() {
    for (name, output, expected, tolerance) in [
        ("elliptic-membrane", "stress_at_hole", 92.7e6, 1e-3),
        ("sphere-in-flow", "drag", 6.0 * PI, 1e-4),
        ("silicon-rod", "middle", 503.116_75, 1e-5),
        ("skin-effect", "resistance", 0.010_789_452_6, 1e-5),
        ("scattering", "behind", 1.095_314_857, 1e-4),
    ] {
        let problem = Source::open(name).load().unwrap();
        let run = Run { solution: solved(&problem), problem };
        assert!(run.solution.summary.verdict.is_converged(), "{name}");
        assert_output(&run, output, expected, tolerance);
    }
}

#[test]
fn matrices_and_complex_numbers_give_the_exact_solutions() {
    assert_output(&exact("anisotropic", 1e-5), "area", 0.4 * PI, 1e-9);
    exact("wave-packet", 1e-5);
    exact("lossy-layers", 1e-8);
}

#[test]
fn a_body_of_revolution_needs_no_rule_on_its_axis() {
    let sphere = exact("pressurised-sphere", 1e-5);
    assert_output(&sphere, "volume", 14.0 / 3.0 * PI, 1e-9);
    assert_output(&sphere, "hoop", (1.0 + 4.0 / 1.5_f64.powi(3)) / 7.0, 1e-4);
    assert!(sphere.solution.summary.balances.iter().all(|balance| balance.imbalance < 1e-4));
    assert_output(&exact("solenoid", 1e-5), "field", 2.0, 1e-4);
    assert_output(&exact("cooling-cylinder", 1e-5), "centre(t=0.2)", (-0.25_f64 / 0.8).exp() / 0.2_f64.powf(1.5), 1e-4);
}

#[test]
fn a_quotient_by_the_radius_takes_its_limit_only_if_the_numerator_vanishes() {
    let text = "
coordinates: [r, z]
axisymmetric: r
parameters: {exact: 1e-2 + sin(r^2)*exp(z)}
domain: {box: {r: [0, 1], z: [0, 1]}}
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
outputs:
  near: {value: u/r, at: [5e-5, 0.5]}
  on: {value: u/r, at: [0, 0.5]}
  half: {value: u_r/(2*r), at: [0, 0.5]}
  most: {max: u_r/r}";
    let problem = Source::from_text("rod", text, ".").load().unwrap();
    let run = Run { solution: solved(&problem), problem };
    assert_output(&run, "near", 200.0, 1e-3);
    assert_output(&run, "half", 0.5_f64.exp(), 1e-3);
    assert_output(&run, "most", 2.0 * 1_f64.exp(), 1e-3);
    let on = &run.solution.summary.outputs[1];
    assert!(!on.value.is_finite() && on.error.is_none(), "{on:?}");
    let at = |formula: &str, radius: f64| run.evaluate(formula, &[[radius, 0.5]]).unwrap()[0].unwrap();
    assert!((at("u/r", 5e-5) / 200.0 - 1.0).abs() < 1e-3 && at("u/r", 0.0) == f64::INFINITY);
    assert!((at("u_r/(2*r)", 0.0) / 0.5_f64.exp() - 1.0).abs() < 1e-3);
}

#[test]
fn a_limit_on_the_axis_holds_for_every_value_of_a_range() {
    let text = "
coordinates: [r]
axisymmetric: r
ranges: {k: [1, 3]}
domain: {box: {r: [0, 1]}}
equations: [lap(u) = k*u]
boundary: [{condition: u = 1}]";
    let problem = Source::from_text("wire", text, ".").load().unwrap();
    let run = Run { solution: solved(&problem), problem };
    let fixed = run.at(&[2.5]).unwrap();
    for ratio in [run.evaluate("u_r/(r*u)", &[[0.0, 2.5]]), fixed.evaluate("u_r/(r*u)", &[[0.0]])] {
        assert!((ratio.unwrap()[0].unwrap() - 1.25).abs() < 1e-3);
    }
}

#[test]
fn fields_may_end_at_a_neighbour() {
    assert_output(&exact("couette-on-a-wall", 1e-6), "speed", 0.5, 1e-7);
    exact("sound-into-a-bar", 1e-6);
}

#[test]
fn a_load_on_a_plane_is_exact() {
    for name in ["heated-plane", "inflow-source", "leaking-plane"] {
        exact(name, 1e-5);
    }
}

#[test]
fn a_point_source_gives_green_s_function_and_no_value_at_itself() {
    let run = exact("point-source", 1e-4);
    assert_output(&run, "outflow", 1.0, 1e-4);
    assert_eq!(run.solution.summary.outputs[0].error, None);
}

#[test]
fn tables_give_coefficients_of_fields_and_of_coordinates() {
    exact("smooth-table", 1e-6);
    exact("scattered-table", 1e-6);
}

#[test]
fn a_solution_that_leaves_its_table_is_doubted() {
    assert_doubted("physics/beyond-the-table", "outside its table");
}

#[test]
fn a_constraint_cannot_leave_a_table_unseen() {
    let rod = Statement::new(&["x"]).function("k", "m, k\n0, 1\n2, 2", Interpolation::Linear);
    let rod = rod.domain(Form::cuboid(&[[0.0, 1.0]])).equation("u_xx = -1").elsewhere(&["u = 0"]);
    let rod = rod.set(&["unknowns", "c"], 1.0);
    for (constraint, cause) in [("k(c)*integral(u) = 1", "an unknown"), ("c*k(integral(u)) = 1", "an integral")] {
        let faults = rod.clone().constraint(constraint).load().unwrap_err().to_string();
        assert!(faults.contains(cause), "{faults}");
    }
}

#[test]
fn one_row_of_a_long_table_is_not_missed() {
    let rows =
        String::from_iter((0..=5000).map(|row| format!("{}, {}\n", f64::from(row) / 5000.0, u8::from(row == 1234))));
    let rod = Statement::new(&["x"]).function("q", &format!("x, q\n{rows}"), Interpolation::Linear);
    let problem =
        rod.domain(Form::cuboid(&[[0.0, 1.0]])).equation("-u_xx = 5000*q(x)").elsewhere(&["u = 0"]).load().unwrap();
    let run = Run { solution: solved(&problem), problem };
    let found = run.evaluate("u", &[&[0.5][..]]).unwrap()[0].unwrap();
    assert!((found / (0.5 * 1234.0 / 5000.0) - 1.0).abs() < 1e-6, "{found}");
}

#[test]
fn a_vector_gives_the_same_answer_as_its_components() {
    let square =
        Statement::new(&["x", "y"]).domain(Form::cuboid(&[[0.0, 1.0]; 2])).set(&["training", "tolerance"], 1e-3);
    let whole = square.clone().field("u", FieldKind::Vector).equation("lap(u) + 2*grad(div(u)) = [1, x]");
    let parts = square
        .fields(&["a", "b"])
        .equation("lap(a) + 2*diff(a_x + b_y, x) = 1")
        .equation("lap(b) + 2*diff(a_x + b_y, y) = x");
    let [whole, parts] =
        [(whole.elsewhere(&["u = 0"]), "u.y"), (parts.elsewhere(&["a = 0", "b = 0"]), "b")].map(|(statement, name)| {
            let problem = statement.load().unwrap();
            Run { solution: solved(&problem), problem }.evaluate(name, &[&[0.3, 0.6][..]]).unwrap()[0].unwrap()
        });
    assert!((whole / parts - 1.0).abs() < 1e-8, "{whole} and {parts}");
}
