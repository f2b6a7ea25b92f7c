//! Nonlinear problems with several solutions, of which one is meant.

use seamline_cells::Doubt;

use crate::{assert_solved, load, solve, value};

/// A slab with no flux at x = 0, and a condition at x = 1.
fn slab(equation: &str, wall: &str) -> String {
    format!(
        "coordinates: [x]\ndomain: {{box: {{x: [0, 1]}}}}\nequations: ['{equation}']
boundary: [{{where: x == 0, condition: u_x = 0}}, {{condition: {wall}}}]\n"
    )
}

/// The value at x = 0 of the solution of `u_xx = uptake(u)` that rises from above `floor` to `wall`, by shooting.
fn by_shooting(uptake: impl Fn(f64) -> f64, floor: f64, wall: f64) -> f64 {
    let at_wall = |start: f64| {
        let step = 1e-4;
        let (mut u, mut slope) = (start, step / 2.0 * uptake(start));
        for _ in 0..10_000 {
            u += step * slope;
            slope += step * uptake(u);
        }
        u
    };
    let mut bracket = [floor, wall];
    for _ in 0..40 {
        let middle = bracket[0].midpoint(bracket[1]);
        bracket[usize::from(at_wall(middle) > wall)] = middle;
    }
    bracket[0]
}

#[track_caller]
fn assert_stays_above(formula: &str, uptake: impl Fn(f64) -> f64, floor: f64, wall: f64) {
    let expected = by_shooting(uptake, floor, wall);
    for equation in [format!("u_xx = {formula}"), format!("-u_xx = -({formula})")] {
        let answer = solve(&load(&slab(&equation, &format!("u = {wall}"))), 1e-6);
        let found = value(&answer, 0, &[0.0]);
        assert!(answer.estimate.worst() < 1e-5, "{equation}: {:?}", answer.estimate);
        assert!((found - expected).abs() < 1e-4 * (wall - floor), "{equation}: {found} is not {expected}");
    }
}

#[test]
fn a_concentration_does_not_leap_over_a_pole() {
    assert_stays_above("6*u/(0.05 + u)", |u| 6.0 * u / (0.05 + u), 0.0, 1.0);
}

#[test]
fn a_concentration_does_not_pass_the_level_at_which_its_uptake_stops() {
    for (rate, half) in [(10.0, 0.05), (5.0, 0.1)] {
        let formula = format!("{rate}*u^2/({half}^2 + u^2)");
        assert_stays_above(&formula, |u| rate * u * u / (half * half + u * u), 0.0, 1.0);
    }
    let cooling = |u: f64| 900.0 * (u - 293.0).powi(2) / (4.0 + (u - 293.0).powi(2));
    assert_stays_above("900*(u - 293)^2/(4 + (u - 293)^2)", cooling, 293.0, 350.0);
}

#[test]
fn a_nonlinear_wave_may_pass_through_zero() {
    let text = slab("u_xx + 60*u + 0.5*(u^2 - exact^2)*u = 0", "u = exact");
    assert_solved(&format!("{text}parameters: {{exact: cos(sqrt(60)*x)/4}}\nreference: {{exact: {{u: exact}}}}"), 1e-6);
}

#[test]
fn an_unstable_solution_is_doubted_and_the_advice_leads_to_a_stable_one() {
    // A column past its buckling load, which is pushed a little towards positive angles.
    let text = slab("u_xx + 4*sin(u) + 0.02 = 0", "u = 0");
    let doubts = solve(&load(&text), 1e-6).estimate.doubts;
    let [Doubt::Unstable { own, other, .. }] = doubts[..] else { panic!("{doubts:?}") };
    let [kept, buckled] = [own, other].map(|guess| solve(&load(&format!("{text}guess: {{u: {guess}}}")), 1e-6));
    assert!(kept.estimate.worst() <= 1e-6 && value(&kept, 0, &[0.0]) < 0.0);
    assert!(buckled.estimate.worst() <= 1e-6 && value(&buckled, 0, &[0.0]) > 1.0);
}

#[test]
fn a_guess_finds_a_solitary_wave() {
    let text = slab("u_xx = 400*(u - u^3)", "u_x = 0");
    assert_solved(
        &format!("{text}guess: {{u: 1.5*exp(-200*x^2)}}\nreference: {{exact: {{u: sqrt(2)/cosh(20*x)}}}}"),
        1e-6,
    );
}

#[test]
fn a_guess_that_leads_to_zero_is_doubted() {
    // A population dies out unless its rate of growth is above (pi/2)^2.
    let doubts = |rate: f64| {
        let text = slab(&format!("u_xx + {rate}*u*(1 - u) = 0"), "u = 0");
        solve(&load(&format!("{text}guess: {{u: 1 - x^2}}")), 1e-6).estimate.doubts
    };
    assert_eq!(doubts(1.5), [Doubt::OnlyZero]);
    assert_eq!(doubts(6.0), []);
}
