//! Quotients by the radius, on and near the axis.

use seamline_expr::Var;

use crate::scope_of;

const NEAR: f64 = 1e-4;
/// The error that the field is said to have, and a smaller one that it does have.
const BOUND: f64 = 1e-7;
const ERROR: &str = "3e-8*(1 + r)";

/// A formula at a radius and at `z = 1`, for a field `u` that is `solution` but for [`ERROR`].
fn value(formula: &str, solution: &str, radius: f64) -> f64 {
    let scope = scope_of(&["r", "z"]).axisymmetric(0);
    let u = scope.formula(&format!("{solution} + {ERROR}")).unwrap();
    let point = |var| if var == Var::Coordinate(0) { radius } else { 1.0 };
    scope.formula(formula).unwrap().with_limits_on_axis(0, NEAR, &|_| BOUND).eval(|var| match var {
        Var::Field(field) => field.partial.axes().fold(u.clone(), |u, axis| u.diff(axis)).eval(point),
        _ => point(var),
    })
}

#[test]
fn a_numerator_that_vanishes_gives_the_limit_however_it_is_spelt() {
    let even = "5 + 3*r^2*z";
    let odd = "2*r + r^3";
    for (formula, solution, on_axis, slope) in [
        ("u_r/r", even, 6.0, 0.0),
        ("u_r/(2*r)", even, 3.0, 0.0),
        ("u_r/(-r*z*u)", even, -1.2, 0.0),
        ("1/r*u_r", even, 6.0, 0.0),
        ("r^-1*diff(r*u_r, r)", even, 12.0, 0.0),
        ("u/r*u_r", even, 30.0, 0.0),
        ("lap(u)", even, 12.0, 0.0),
        ("(u - 5)/r^2", even, 3.0, 0.0),
        ("(u - 5)/r", even, 0.0, 3.0),
        ("u/(r + r*r)", odd, 2.0, -2.0),
        ("sqrt((u/r)^2 + (u/r)*(u/r) + 1)", odd, 3.0, 0.0),
        ("1/(1 + u/r)", odd, 1.0 / 3.0, 0.0),
        ("u_r/r - u/r^2", odd, 0.0, 2.0),
        ("lap(u) - u/r^2", odd, 0.0, 8.0),
        ("sin(r)/r", odd, 1.0, 0.0),
    ] {
        for radius in [0.0, 1e-14, 1e-11, 1e-9, 1e-7, 5e-5] {
            let found = value(formula, solution, radius);
            assert!((found - on_axis - slope * radius).abs() < 1e-6, "{formula} at {radius}: {found}");
        }
    }
}

#[test]
fn a_numerator_that_does_not_vanish_gives_the_plain_quotient() {
    for (formula, solution, times_radius) in [
        ("u/r", "5 + r^2", 5.0),
        ("u/r", "1e-3 + r", 1e-3 + 5e-5),
        ("1/r", "r", 1.0),
        ("u_r/r", "2*r", 2.0),
        ("u/r^2", "2*r", 2.0),
        ("u_r/r + u/r", "5 + r^2", 5.0 + 1e-4),
    ] {
        assert_eq!(value(formula, solution, 0.0), f64::INFINITY, "{formula}");
        let found = value(formula, solution, 5e-5) * 5e-5;
        assert!((found / times_radius - 1.0).abs() < 1e-3, "{formula}: {found}");
    }
}

#[test]
fn a_core_that_is_thinner_than_the_reach_of_the_limit_keeps_its_values() {
    let found = value("u/r", "tanh(r/2e-5)", 5e-5);
    assert!((found * 5e-5 - 2.5_f64.tanh()).abs() < 1e-6, "{found}");
}
