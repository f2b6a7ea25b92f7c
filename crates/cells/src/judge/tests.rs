//! Models whose error is known: the exact solution plus a small multiple of another function.

use seamline_expr::{Expr, Partial, Program};
use seamline_pde_zoo::Source;
use seamline_sampling::Cloud;

use super::{Judgement, Subject, judge};
use crate::Settings;
use crate::misfits::at_points;

/// Judges the model whose one field is given by a formula for each subdomain, or for each piece of time.
fn judged(text: &str, formulas: &[&str], cuts: &[f64], work: f64) -> Judgement {
    let problem = Source::from_text("test", text, ".").load().unwrap();
    let formulas = Vec::from_iter(formulas.iter().map(|own| problem.subdomains[0].scope.formula(own).unwrap()));
    let of_formula = |formula: &Expr, wanted: &[(usize, Partial)], points: &Cloud| {
        let derivative = |(_, partial): &(usize, Partial)| {
            let axes = partial.0.iter().enumerate().flat_map(|(axis, &order)| vec![axis; order.into()]);
            axes.fold(formula.clone(), |formula, axis| formula.diff(axis))
        };
        at_points(&Program::new(&Vec::from_iter(wanted.iter().map(derivative))), points)
    };
    let derivatives = |subdomain: usize, wanted: &[(usize, Partial)], points: &Cloud| {
        let mut columns = of_formula(&formulas[subdomain], wanted, points);
        for (cut, formula) in cuts.iter().zip(&formulas[1..]) {
            for (column, later) in columns.iter_mut().zip(of_formula(formula, wanted, points)) {
                let times = points.coordinates.last().unwrap().iter().enumerate();
                times.filter(|(_, time)| *time > cut).for_each(|(point, _)| column[point] = later[point]);
            }
        }
        columns
    };
    let subject = Subject { derivatives: &derivatives, unknowns: &[], cuts, work_per_value: 0.0 };
    let settings = Settings { usual_work: work, most_work: work, ..Settings::default() };
    judge(&problem, subject, settings, &|| false).unwrap()
}

#[track_caller]
fn assert_measures(judgement: &Judgement, error: f64) {
    let ratio = judgement.estimate.worst() / error;
    assert!(judgement.is_sharp && (0.8..2.0).contains(&ratio), "{ratio} times the error: {:?}", judgement.estimate);
}

#[test]
fn an_error_far_below_that_of_the_cells_is_measured_in_three_dimensions() {
    let text = "
coordinates: [x, y, z]
domain: {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}
parameters: {exact: sin(2*pi*x)*sin(pi*y)*sin(pi*z)}
equations: [u^3 - lap(u) = exact^3 - lap(exact)]
boundary: [{condition: u = 0}]
";
    let judgement = judged(text, &["exact + 1e-9*cos(pi*x)*cos(2*pi*y)*cos(pi*z)"], &[], 2e10);
    assert_measures(&judgement, 1e-9);
    assert!(judgement.against.estimate.worst() > 1e-6);
}

#[test]
fn each_side_of_an_interface_and_of_a_period_is_read_in_its_own_place() {
    let text = "
coordinates: [x]
subdomains: {left: {shape: {box: {x: [0, 1]}}}, right: {shape: {box: {x: [1, 2]}}}}
periodic: [x]
equations: [u - u_xx = (1 + pi^2)*sin(pi*x)]
";
    assert_measures(&judged(text, &["sin(pi*x) + 1e-8", "sin(pi*x) - 1e-8"], &[], 2e10), 1e-8 * 2f64.sqrt());
}

#[test]
fn a_jump_between_two_slabs_is_part_of_the_error() {
    let text = "
coordinates: [x]
time: {t: [0, 1]}
domain: {box: {x: [0, 1]}}
equations: [u_t = u_xx + pi^2*sin(pi*x)]
initial: [u = sin(pi*x)]
boundary: [{condition: u = 0}]
";
    // The later piece meets the equation and the boundary condition, so only the jump shows its error.
    let pieces = ["sin(pi*x)", "sin(pi*x)*(1 + 1e-7*exp(-pi^2*(t - 0.3)))"];
    assert_measures(&judged(text, &pieces, &[0.3], 2e10), 1e-7 / (std::f64::consts::PI * 2f64.sqrt()));
}

const ROD: &str = "
coordinates: [x]
domain: {box: {x: [0, 1]}}
equations: [u_xx = -pi^2*cos(pi*x)]
boundary: [{where: x == 0, condition: u = 1}, {condition: u_x = 0}]
";

#[test]
fn a_step_between_the_quadrature_points_is_found() {
    let judgement = judged(ROD, &["cos(pi*x) + 0.02*(1 + tanh(1e5*(x - 0.41)))"], &[], 2e10);
    assert_measures(&judgement, 0.04 * (2.0 * 0.59f64).sqrt());
}

#[test]
fn one_of_many_solutions_is_not_trusted() {
    let text = ROD.replace("u_xx = -pi^2*cos(pi*x)", "u_xx = -pi^2*u").replace("u = 1", "u_x = 0");
    assert!(judged(&text, &["cos(pi*x)"], &[], 2e10).estimate.worst() > crate::TRUSTED);
}
