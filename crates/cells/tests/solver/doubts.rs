//! Problems that have no solution, many, or one that cannot be computed. Each must be told apart.

use seamline_cells::Doubt;

use crate::{load, solve};

fn doubts(text: &str) -> Vec<Doubt> {
    solve(&load(text), 1e-6).estimate.doubts
}

const ROD: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\n";

#[test]
fn sources_that_cannot_leave_are_a_contradiction() {
    let found = doubts(&format!("{ROD}equations: [u_xx = 1]\nboundary: [{{condition: u_x = 0}}]"));
    assert!(matches!(found[..], [Doubt::Contradiction(_)]), "{found:?}");
}

#[test]
fn a_resonance_has_many_solutions() {
    let found = doubts(&format!("{ROD}equations: [u_xx + pi^2*u = sin(2*pi*x)]\nboundary: [{{condition: u = 0}}]"));
    assert!(matches!(found[..], [Doubt::NotUnique { .. }]), "{found:?}");
}

#[test]
fn a_side_without_a_condition_is_found_even_if_a_polynomial_fits() {
    let found = doubts(
        "
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
equations: [lap(u) = 0]
boundary: [{where: y == 1, condition: []}, {condition: u = x}]
",
    );
    assert!(matches!(found[..], [Doubt::NotUnique { .. }]), "{found:?}");
}

#[test]
fn a_fold_is_located() {
    // Bratu's problem has no solution past 3.5138. By shooting, the path `u_xx + 4 exp(u) = 4 (1 - s)` turns at s = 0.6978.
    let found = doubts(&format!("{ROD}equations: [u_xx + 4*exp(u) = 0]\nboundary: [{{condition: u = 0}}]"));
    assert!(matches!(found[..], [Doubt::NoRoot(share)] if (share - 0.6978).abs() < 5e-3), "{found:?}");
}

#[test]
fn diffusion_backwards_is_ill_posed() {
    let rest =
        "time: {t: [0, 0.01]}\nequations: [u_t = -u_xx]\nboundary: [{condition: u = 0}]\ninitial: [u = sin(pi*x)]";
    assert_eq!(doubts(&format!("{ROD}{rest}")), [Doubt::IllPosed]);
}

#[test]
fn a_blow_up_is_located() {
    let found = doubts("time: {t: [0, 2]}\nequations: [u_t = u^2]\ninitial: [u = 1]");
    let time = |text: &str| text.trim_start_matches("t = ").parse::<f64>().unwrap();
    assert!(matches!(&found[..], [Doubt::Breakdown(when)] if (time(when) - 1.0).abs() < 1e-3), "{found:?}");
}

#[test]
fn long_chaos_is_too_sensitive() {
    let found = doubts(
        "
time: {t: [0, 60]}
fields: [a, b, c]
equations: [a_t = 10*(b - a), b_t = a*(28 - c) - b, c_t = a*b - 8/3*c]
initial: [a = 1, b = 1, c = 1]
",
    );
    assert!(matches!(found[..], [Doubt::Sensitive(_)]), "{found:?}");
}

#[test]
fn an_end_without_a_condition_is_found_through_time_too() {
    let found = doubts(&format!(
        "{ROD}time: {{t: [0, 0.3]}}
equations: [u_t = u_xx]
boundary: [{{where: x == 1, condition: []}}, {{condition: u = 2*t}}]
initial: [u = x^2]"
    ));
    assert!(matches!(found[..], [Doubt::NotUnique { .. }]), "{found:?}");
}

#[test]
fn a_wall_needs_a_condition_for_all_that_enters_through_it() {
    let with = |equation: &str, [left, right]: [&str; 2]| {
        doubts(&format!(
            "{ROD}time: [0, 0.05]\nequations: ['{equation}']\ninitial: [u = x^2]
boundary: [{{where: x == 0, condition: {left}}}, {{condition: {right}}}]"
        ))
    };
    for (equation, conditions) in [
        ("u_t + u_x = 0", ["[]", "[]"]),
        ("u_t = 0.1*u_xx", ["dn(u) = 0", "[]"]),
        ("u_t + cos(60*t)*u_x = 0", ["u = (sin(60*t)/60)^2", "[]"]),
    ] {
        let found = with(equation, conditions);
        assert!(matches!(found[..], [Doubt::MissingCondition(_) | Doubt::NotUnique { .. }]), "{equation}: {found:?}");
    }
    // An outflow, an axis and an end at which the equation degenerates need none.
    for (equation, conditions) in [
        ("u_t + u_x = 100*(u - (x - t)^2)", ["u = t^2", "[]"]),
        ("u_t = u_xx + 2*u_x/x", ["[]", "u = 1 + 6*t"]),
        ("u_t = x^2*u_xx", ["[]", "u = exp(2*t)"]),
    ] {
        assert_eq!(with(equation, conditions), [], "{equation}");
    }
}

#[test]
fn a_queue_must_not_stand_at_a_green_light() {
    // Traffic of a density u. A full road and an empty one have the same flux.
    let with = |[behind, ahead]: [u8; 2], condition: &str| {
        doubts(&format!(
            "{ROD}time: [0, 0.2]\nequations: ['u_t + diff(u*(1 - u), x) = 0']
initial: ['u = if(x < 0.5, {behind}, {ahead})']
boundary: [{{condition: {condition}}}]"
        ))
    };
    let found = with([1, 0], "[]");
    assert!(matches!(found[..], [Doubt::StandingJump(_)]), "{found:?}");
    // The back of a queue is a shock, which does stand still.
    assert_eq!(with([0, 1], "u = x"), []);
}
