//! Equations as conservation laws.

use seamline_expr::{Expr, Var};

use crate::case;

fn value(formula: &Expr) -> f64 {
    formula.eval(|var| match var {
        Var::Field(field) => {
            field.partial.0[..4].iter().fold(field.index as f64, |seed, &n| 5.0 * seed + f64::from(n)).cos()
        }
        Var::Coordinate(axis) => 1.3 + 0.4 * axis as f64,
        _ => unreachable!("an equation has no other variables"),
    })
}

#[test]
fn an_equation_splits_into_a_flux_and_the_rest() {
    for (equation, expected) in [
        ("2*u_t = div(k*grad(u)) + 1", Some(["-k*u_x", "-k*u_y", "2*u_t - 1"])),
        ("u_t + 3*u_x + u*u_y = k*lap(u)", Some(["3*u - k*u_x", "-k*u_y", "u_t + u*u_y"])),
        ("diff(k*u_y, y) + diff(k*x*u_x, x)/x = u_t", Some(["k*x*u_x", "k*x*u_y", "-x*u_t"])),
        ("u_t + diff(u^2/2, x) = 0", Some(["u^2/2", "0", "u_t"])),
        ("u_t + u*u_x = 0", None),
        ("u_t = u*lap(u)", None),
        ("u_t = -u", None),
    ] {
        let problem = case(2, "u", equation, ["k: 5", "k: 5"]).evolving("u = 0").load();
        let law = problem.conservation_laws(0).remove(0);
        assert_eq!(law.is_some(), expected.is_some(), "{equation}");
        let found = law.into_iter().flat_map(|law| [law.flux, vec![law.rest]].concat());
        for (found, text) in found.zip(expected.into_iter().flatten()) {
            let wanted = problem.subdomains[0].scope.formula(text).unwrap();
            assert!((value(&found) - value(&wanted)).abs() < 1e-12, "{equation}: {text}");
        }
    }
}
