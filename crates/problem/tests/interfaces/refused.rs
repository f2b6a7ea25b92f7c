//! Files that do not say what is continuous.

use crate::case;

const UNLIKE: [&str; 2] = ["k: 1", "k: 7"];

#[test]
fn a_coefficient_that_differs_outside_a_derivative_is_refused() {
    for equation in
        ["k*lap(u) = 0", "k*div(grad(u)) = 1", "k*u_xx + u_yy = 0", "k*(diff(x*u_x, x)/x + diff(u_y, y)) = 0"]
    {
        case(2, "u", equation, UNLIKE).is_refused(&["`k` differs", "div(k*grad(u))", "match: [value, dn(u)]"]);
    }
    case(1, "u", "u_t = k*lap(u)", UNLIKE).evolving("u = 0").is_refused(&["`k` differs", "match: [value, u_x]"]);
    case(1, "u", "lap(u)/k = 1", UNLIKE).is_refused(&["div(1/k*grad(u))"]);
    case(1, "u", "k*lap(u) = 1", ["k: 1", "k: -1"]).is_refused(&["`k` differs"]);
    case(1, "w", "k*w_xxxx = 1", UNLIKE).is_refused(&["lap(k*lap(w))", "match: [value, w_x, w_xx, w_xxx]"]);
    for tensions in [UNLIKE, ["k: 0", "k: 7"]] {
        case(1, "w", "w_xxxx - k*w_xx = 1", tensions).is_refused(&["`k` differs"]);
    }
    case(2, "u, v, p", "p_x = k*lap(u); p_y = k*lap(v); u_x + v_y = 0", UNLIKE).is_refused(&["`k` differs"]);
    case(2, "u, v, p", "p_x/k = div(2*grad(u)); p_y/k = div(2*grad(v)); u_x + v_y = 0", UNLIKE)
        .is_refused(&["`k` differs"]);
}

#[test]
fn a_coefficient_that_agrees_on_the_interface_is_not_ambiguous() {
    case(2, "u", "k*lap(u) = 1", ["k: x", "k: 2"]).has("u; dn(u)");
}

#[test]
fn texts_that_do_not_correspond_are_refused() {
    case(1, "u", "2*lap(u) = 1", UNLIKE).beside("div(k*grad(u)) = 0").is_refused(&["a coefficient differs"]);
    case(1, "u", "lap(u) = 1", UNLIKE).beside("div(-k*grad(u)) = 0").is_refused(&["do not correspond"]);
    case(1, "u", "lap(u) = 1", UNLIKE).beside("u_x = 0").is_refused(&["differentiate `u` in different ways"]);
    case(1, "u", "k*lap(u) = u", ["k: 0", "k: 1"]).is_refused(&["ambiguous"]);
}

#[test]
fn materials_that_overlap_are_refused() {
    let rod = case(1, "u", "div(k*grad(u)) = 0", UNLIKE);
    let geometry = |k: &str| {
        format!(
            "subdomains:\n  core: {{shape: {}, parameters: {{k: 10}}}}\n  all: {{shape: {}, parameters: {{k: {k}}}}}",
            rod.shape("[1, 2]"),
            rod.shape("[0, 3]")
        )
    };
    let message = rod.load_on(&geometry("1")).unwrap_err().to_string();
    assert!(message.contains("`core` and `all` overlap") && message.contains("difference"), "{message}");
    rod.load_on(&geometry("'max(10, 5*x)'")).unwrap();
    case(1, "u", "div(k*grad(u)) = 1e15", UNLIKE).load_on(&geometry("1")).unwrap_err();
}

#[test]
fn a_coefficient_that_jumps_within_a_subdomain_is_warned_of() {
    let warnings = |equation| case(1, "u", equation, UNLIKE).load().warnings.clone();
    assert!(warnings("if(x < 1.5, 1, 10)*lap(u) = 1")[0].contains("outside a second derivative"));
    assert!(warnings("lap(u) = if(x < 1.5, 1, 10)*u_x").is_empty());
}

#[test]
fn a_jump_needs_one_condition_to_go_into() {
    let jump = |what: &str| format!("interfaces: {{jumps: [{{between: [a, b], {what}}}]}}");
    case(1, "w", "w_xxxx = 0", UNLIKE).with(&jump("flux: 1")).is_refused(&["match: [value, w_x, w_xx, w_xxx - load]"]);
    let stokes = case(2, "u, v, p", "p_x = div(k*grad(u)); p_y = div(k*grad(v)); u_x + v_y = 0", UNLIKE);
    stokes.clone().with(&jump("flux: {p: 1}")).is_refused(&["`p` has no flux"]);
    stokes.with(&jump("value: {p: 1}")).is_refused(&["leave the value of `p` free"]);
}

#[test]
fn a_plates_shear_is_refused_on_a_curved_joint() {
    let plate = case(2, "w", "a_xx + 2*s_xy + b_yy = 1", UNLIKE).with("parameters: {a: k*w_xx, b: k*w_yy, s: k*w_xy}");
    let disk = "{ball: {center: [2, 1.5], radius: 0.3}}";
    let geometry = format!(
        "subdomains:\n  inner: {{shape: {disk}, parameters: {{k: 1}}}}\n  \
         outer: {{shape: {{difference: [{}, {disk}]}}, parameters: {{k: 2}}}}",
        plate.shape("[1, 3]")
    );
    let message = plate.load_on(&geometry).unwrap_err().to_string();
    assert!(message.contains("curvature"), "{message}");
}
