//! What `match` and `jumps` change.

use seamline_expr::Var;
use seamline_problem::{Contact, Problem};

use crate::{assert_conditions, case};

const UNLIKE: [&str; 2] = ["k: 1", "k: 7"];

fn matching(list: &str) -> String {
    format!("interfaces: {{match: [{list}]}}")
}

#[test]
fn a_complete_list_defines_the_problem() {
    let ambiguous = |list| case(2, "u", "k*lap(u) = 1", UNLIKE).with(&matching(list));
    ambiguous("value, k*dn(u)").has("u; k*dn(u)");
    ambiguous("value, gradient").has("u; dn(u)");
    ambiguous("value, gradient, hessian, residual").has("u; dn(u)");
    ambiguous("value, u_y, u_x").has("u; u_x");
    ambiguous("k*u, dn(u)").has("k*u; dn(u)");
    assert_conditions(&ambiguous("k*u, k^2*dn(u)").load(), [1, 1], "u; dn(u)");
}

#[test]
fn an_incomplete_list_defines_nothing() {
    for list in ["value", "value, residual", "value, hessian", "value, u_y", "flux"] {
        case(2, "u", "div(k*grad(u)) = 1", UNLIKE).with(&matching(list)).has("u; k*dn(u)");
        case(2, "u", "k*lap(u) = 1", UNLIKE).with(&matching(list)).is_refused(&["`k` differs"]);
    }
    case(2, "u", "k*lap(u) = 1", UNLIKE).with(&matching("value, flux")).is_refused(&["`k` differs"]);
}

/// What the conditions are where all fields vanish, on the plane `x = 2`.
fn steps(problem: &Problem, between: [usize; 2]) -> Vec<f64> {
    let direction = if between[0] <= between[1] { 1.0 } else { -1.0 };
    let at_rest = |var| if var == Var::Normal(0) { direction } else { 0.0 };
    problem.interface_conditions(between, Contact::Surface).iter().map(|c| c.formula.eval(at_rest)).collect()
}

#[test]
fn a_load_in_the_list_is_kept() {
    let beam =
        case(1, "w", "w_xxxx = 0", ["load: 0", "load: 1"]).with(&matching("value, w_x, w_xx, w_xxx - load")).load();
    assert_eq!(steps(&beam, [0, 1]), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(steps(&beam, [1, 1]), [0.0; 4]);
}

#[test]
fn each_jump_goes_to_the_flux_of_its_own_field() {
    let stresses = "parameters: {sxx: k*(3*u_x + v_y), syy: k*(u_x + 3*v_y), sxy: k*(u_y + v_x)}";
    let jumps = "interfaces: {jumps: [{between: [a, b], value: {v: 2}, flux: {u: 3, v: 4}}]}";
    let problem = case(2, "u, v", "sxy_x + syy_y = 0; sxx_x + sxy_y = 0", UNLIKE).with(stresses).with(jumps).load();
    assert_eq!(steps(&problem, [0, 1]), [0.0, 2.0, 4.0, 3.0]);
    assert_eq!(steps(&problem, [1, 0]), [0.0, -2.0, 4.0, 3.0]);
    assert_eq!(steps(&problem, [0, 0]), [0.0; 4]);
}

#[test]
fn a_pressure_may_be_given_a_jump_in_one_fluid() {
    let stokes = case(2, "u, v, p", "p_x = lap(u); p_y = lap(v); u_x + v_y = 0", UNLIKE);
    let problem = stokes.with("interfaces: {jumps: [{between: [a, b], value: {p: 2}}]}").load();
    assert_eq!(steps(&problem, [0, 1]), [0.0, 0.0, 2.0, 0.0, 0.0]);
}
