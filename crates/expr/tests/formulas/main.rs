//! The crate through its public interface.

mod algebra;
mod axis;
mod errors;
mod features;
mod language;
mod limits;
mod random;
mod tensors;

use seamline_expr::{Expr, Scope, Var};

fn scope_of(coordinates: &[&str]) -> Scope {
    let coordinates: Vec<_> = coordinates.iter().map(|&name| name.to_owned()).collect();
    Scope::new(&coordinates, &["u".into(), "v".into()])
}

/// Coordinates `x, y, z`, fields `u, v`, and the parameter `k`.
fn scope() -> Scope {
    let mut scope = scope_of(&["x", "y", "z"]);
    scope.define("k", scope.formula("1 + x*y").unwrap());
    scope
}

fn parse(text: &str) -> Expr {
    scope().with_normals().formula(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

/// The value at `point`. Every other variable has a value of its own, unrelated to the rest.
fn at(expr: &Expr, point: [f64; 3]) -> f64 {
    expr.eval(|var| value_of(var, point))
}

fn value_of(var: Var, point: [f64; 3]) -> f64 {
    let seed = match var {
        Var::Coordinate(axis) => return point[axis],
        Var::Normal(axis) => 1 + axis,
        Var::Field(field) => field.partial.0[..4].iter().fold(1 + field.index, |seed, &n| 5 * seed + usize::from(n)),
        Var::Unknown(index) | Var::Closure(index) => 4 + index,
        Var::Column(_) | Var::Integral(_) | Var::Delta(_) => panic!("{var:?} has no value"),
    };
    (seed as f64 + point[0]).sin()
}

const POINTS: [[f64; 3]; 3] = [[0.3, 0.7, -0.4], [-0.6, 0.2, 0.9], [0.85, -0.35, 0.15]];

#[track_caller]
fn assert_close(found: f64, expected: f64, context: &str) {
    let close = (found - expected).abs() <= 1e-10 * (1.0 + expected.abs());
    assert!(close, "{context}: expected {expected}, found {found}");
}

#[track_caller]
fn assert_same(found: &Expr, expected: &str) {
    for point in POINTS {
        assert_close(at(found, point), at(&parse(expected), point), expected);
    }
}
