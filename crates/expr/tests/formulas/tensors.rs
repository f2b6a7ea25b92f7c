//! Vectors, matrices and complex numbers, by identities that hold for any values of the fields.

use seamline_expr::{Rank, Scope, Shape};

use crate::{POINTS, at};

fn with_fields(scope: Scope) -> Scope {
    let kinds = [("u", Rank::Vector, false), ("f", Rank::Scalar, false), ("w", Rank::Scalar, true)];
    kinds.into_iter().fold(scope, |scope, (name, rank, is_complex)| scope.with_field(name, Shape { rank, is_complex }))
}

fn space(names: &[&str]) -> Scope {
    Scope::new(&Vec::from_iter(names.iter().map(|&name| name.to_owned())), &[])
}

#[track_caller]
fn assert_identities(scope: &Scope, identities: &[&str]) {
    for text in identities {
        for equation in scope.equations(text).unwrap_or_else(|error| panic!("{text}: {error:?}")) {
            for point in POINTS {
                let [left, right] = [&equation.left, &equation.right].map(|side| at(side, point));
                assert!((left - right).abs() < 1e-10 * (1.0 + left.abs()), "{text}: {left} and {right}");
            }
        }
    }
}

#[test]
fn the_identities_of_vector_calculus_hold() {
    let identities = [
        "curl(curl(u)) = grad(div(u)) - lap(u)",
        "div(curl(u)) = 0",
        "dot(grad(u), u) = grad(dot(u, u))/2 - cross(u, curl(u))",
        "div(transpose(grad(u))) = grad(div(u))",
        "div(f*identity) = grad(f)",
        "trace(sym(grad(u))) = div(u)",
        "div(outer(u, u)) = dot(grad(u), u) + div(u)*u",
        "dot(inv(grad(u) + 5*identity), grad(u) + 5*identity) = identity",
        "det(2*grad(u))*det(identity) = det(grad(u))*det(2*identity)",
        "norm(grad(u))^2 = inner(grad(u), grad(u))",
    ];
    assert_identities(&with_fields(space(&["x", "y", "z"])), &identities);
    // In a section, the curl of a vector is a number, which has no divergence.
    let in_section = Vec::from_iter(identities.into_iter().filter(|text| !text.starts_with("div(curl")));
    assert_identities(&with_fields(space(&["x", "y"])), &in_section);
    assert_identities(&with_fields(space(&["r", "z"]).axisymmetric(0)), &in_section);
    assert_identities(&with_fields(space(&["z", "r"]).axisymmetric(1)), &in_section);
}

#[test]
fn rows_and_signs_follow_the_conventions() {
    let plane = ["grad(u).xy = u.x_y", "curl(u) = u.y_x - u.x_y", "div([[f, 2*f], [0, 0]]) = [f_x + 2*f_y, 0]"];
    assert_identities(&with_fields(space(&["x", "y"])), &plane);
    let section = ["lap(f) = f_rr + f_r/r + f_zz", "grad(u).hoop = u.r/r", "curl(f) = [-f_z, f_r + f/r]"];
    assert_identities(&with_fields(space(&["r", "z"]).axisymmetric(0)), &section);
}

#[test]
fn complex_functions_agree_with_each_other() {
    let identities = [
        "exp(i*w) = cos(w) + i*sin(w)",
        "sqrt(w)^2 = w",
        "exp(log(w)) = w",
        "w*conj(w) = abs(w)^2",
        "tanh(i*w) = i*tan(w)",
        "abs(w)*exp(i*arg(w)) = real(w) + i*imag(w)",
        "diff(1/w, x) = -w_x/w^2",
    ];
    assert_identities(&with_fields(space(&["x", "y"])), &identities);
}
