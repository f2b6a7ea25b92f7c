//! One family of equations a test.

use seamline_problem::{ConditionKind, Contact};

use crate::{are_equivalent, assert_conditions, case, formulas, jumps_of};

const SAME: [&str; 2] = ["k: 3", "k: 3"];
const UNLIKE: [&str; 2] = ["k: 1, c: 2", "k: 7, c: 5"];

#[test]
fn capacities_sources_and_reactions_may_differ() {
    case(2, "u", "-lap(u) + k^2*u = c", UNLIKE).has("u; dn(u)");
    for equation in ["c*u_t = div(k*grad(u))", "u_t = div(k*grad(u))/c", "c*(u_t + u*u_x + 2*u_y) = div(k*grad(u))"] {
        case(2, "u", equation, UNLIKE).evolving("u = 0").has("u; k*dn(u)");
    }
    case(2, "u", "u_t = div(3*grad(u))/c", UNLIKE).evolving("u = 0").has("u; dn(u)");
}

#[test]
fn what_stands_under_the_inner_derivative_is_continuous() {
    case(2, "u", "div(k*grad(u/c)) = 0", UNLIKE).has("u/c; k*dn(u/c)");
    case(2, "u", "lap(k*u) = 1", UNLIKE).has("k*u; dn(k*u)");
    case(2, "u", "div(k*(1 + u^2)*grad(u)) = 0", UNLIKE).has("u; k*(1 + u^2)*dn(u)");
}

#[test]
fn axisymmetric_conduction_matches_its_heat_flux() {
    case(2, "u", "diff(k*x*u_x, x)/x + diff(k*u_y, y) = 0", UNLIKE).has("u; k*dn(u)");
    case(2, "u", "u_xx + u_x/x + u_yy = k", UNLIKE).has("u; dn(u)");
}

#[test]
fn each_field_of_a_system_keeps_its_flux() {
    let equations = "div(grad(u) + u*grad(v)) = 0; lap(v) = 0";
    case(2, "u, v", equations, SAME).has("u; v; dn(u); dn(v)");
    let equations = "div(k*(grad(u) + u*grad(v))) = 0; div(c*grad(v)) = 0";
    case(2, "u, v", equations, UNLIKE).has("u; v; k*(dn(u) + u*dn(v)); c*dn(v)");
}

#[test]
fn viscous_flow_matches_velocity_and_traction() {
    let expected = "u; v; k*dn(u) - p*nx; k*dn(v) - p*ny";
    for continuity in ["u_x + v_y = 0", "div([u, v]) = 0"] {
        let momentum = "c*(u*u_x + v*u_y) + p_x = div(k*grad(u)); c*(u*v_x + v*v_y) + p_y = div(k*grad(v))";
        case(2, "u, v, p", &format!("{momentum}; {continuity}"), UNLIKE).has(expected);
    }
    let one_fluid = "u*u_x + v*u_y + p_x/2 = k*lap(u); u*v_x + v*v_y + p_y/2 = k*lap(v); u_x + v_y = 0";
    let problem = case(2, "u, v, p", one_fluid, SAME).load();
    assert_conditions(&problem, [0, 1], "u; v; 2*k*dn(u) - p*nx; 2*k*dn(v) - p*ny");
    let trained = formulas(&problem.training_conditions([0, 1], Contact::Surface));
    assert_eq!(trained, jumps_of(&problem, [0, 1], "u; v; p; dn(u); dn(v)"));
}

#[test]
fn a_solid_that_prescribes_the_velocity_takes_up_the_traction() {
    let fluid = "p_x = lap(u); p_y = lap(v); u_x + v_y = 0; u*T_x + v*T_y = div(k*grad(T))";
    case(2, "u, v, p, T", fluid, UNLIKE).beside("u = 0; v = 0; p = 0; div(k*grad(T)) = 0").has("u; v; T; k*dn(T)");
}

#[test]
fn elasticity_matches_displacement_and_traction() {
    let stresses = "parameters: {sxx: c*(u_x + v_y) + 2*k*u_x, syy: c*(u_x + v_y) + 2*k*v_y, sxy: k*(u_y + v_x)}";
    for equations in ["sxx_x + sxy_y = 0; sxy_x + syy_y = 0", "div([sxy, syy]) = 1; div([sxx, sxy]) = 0"] {
        case(2, "u, v", equations, UNLIKE).with(stresses).has("u; v; sxx*nx + sxy*ny; sxy*nx + syy*ny");
    }
    case(2, "u, v", "k*lap(u) + u_xx + v_xy = 0; k*lap(v) + u_xy + v_yy = 0", SAME).has("u; v; dn(u); dn(v)");
    let stresses = r#"parameters: {e: "diff(x*u, x)/x + v_y", a: c*e + 2*k*u_x, b: c*e + 2*k*v_y, s: k*(u_y + v_x)}"#;
    let axisymmetric = "a_x + s_y + 2*k*(u_x - u/x)/x = 0; diff(x*s, x)/x + b_y = 0";
    case(2, "u, v", axisymmetric, UNLIKE).with(stresses).has("u; v; a*nx + s*ny; s*nx + b*ny");
}

#[test]
fn a_mixed_system_matches_the_potential_and_the_normal_flux() {
    for balance in ["p_x + q_y = 1", "div([p, q]) = 1"] {
        case(2, "u, p, q", &format!("p = -k*u_x; q = -k*u_y; {balance}"), UNLIKE).has("u; p*nx + q*ny");
    }
}

#[test]
fn transport_matches_what_is_conserved() {
    case(1, "u", "u_t + diff(k*u, x) = 0", UNLIKE).evolving("u = 0").has("k*u");
    case(1, "u", "u_t + k*u_x = 0", UNLIKE).evolving("u = 0").has("u");
    case(2, "u", "u_t + u_x = 0", SAME).evolving("u = 0").has("nx*u");
    let shallow = |equations| case(1, "h, u", equations, SAME).evolving("h = 1, u = 0");
    shallow("h_t + diff(h*u, x) = 0; diff(h*u, t) + diff(h*u^2 + k*h^2/2, x) = 0").has("h; u");
    let primitive = shallow("h_t + diff(h*u, x) = 0; u_t + u*u_x + k*h_x = 0").load();
    assert_eq!(
        formulas(&primitive.interface_conditions([0, 1], Contact::Surface)),
        jumps_of(&primitive, [0, 1], "h; u")
    );
}

#[test]
fn higher_orders_have_one_condition_an_order() {
    case(1, "u", "u_t + u*u_x + k*u_xxx = 0", SAME).evolving("u = 0").has("u; u_x; u_xx");
    case(1, "u", "u_t + u*u_x + u_xx + u_xxxx = 0", SAME).evolving("u = 0").has("u; u_x; u_xx; u_xxx");
    case(1, "w", "diff(diff(k*w_xx, x), x) = diff(c*w_x, x)", UNLIKE).has("w; w_x; k*w_xx; k*w_xxx - c*w_x");
    case(2, "w", "lap(k*lap(w)) = 1", UNLIKE).has("w; dn(w); k*lap(w); dn(k*lap(w))");
    for plate in ["w_xxxx + 2*w_xxyy + w_yyyy = 1", "k*lap(lap(w)) = 1"] {
        case(2, "w", plate, SAME).has("w; dn(w); dn(dn(w)); dn(dn(dn(w)))");
    }
}

#[test]
fn a_plate_matches_the_normal_moment_and_kirchhoffs_shear() {
    let moments = "parameters: {a: k*(w_xx + w_yy/c), b: k*(w_yy + w_xx/c), s: k*(1 - 1/c)*w_xy}";
    for equation in ["a_xx + 2*s_xy + b_yy = 1", "div([a_x + s_y, s_x + b_y]) = 1"] {
        let problem = case(2, "w", equation, UNLIKE).with(moments).load();
        let found = formulas(&problem.interface_conditions([0, 1], Contact::Surface));
        assert_eq!(found.len(), 4);
        for (normal, expected) in
            [([1.0, 0.0, 0.0], "w; w_x; a; a_x + 2*s_y"), ([0.0, 1.0, 0.0], "w; w_y; b; b_y + 2*s_x")]
        {
            assert!(are_equivalent(&problem, &found, &jumps_of(&problem, [0, 1], expected), &normal), "{expected}");
        }
    }
}

#[test]
fn mixed_derivatives_count_by_their_order_in_space() {
    case(1, "u", "u_t - u_xxt + u*u_x = 0", SAME).evolving("u = 0").has("u; u_x");
    case(1, "u", "u_t = diff(k*u_x, x) + diff(diff(c*u_x, x), t)", UNLIKE).evolving("u = 0").has("u; k*u_x + c*u_xt");
    case(2, "u", "u_xx + u_xy + u_yy = 0", SAME).has("u; dn(u)");
    case(2, "u", "u_xy = 1", SAME).has("u; nx*ny*dn(u)");
    case(2, "u", "u_xx*u_yy - u_xy^2 = 1", SAME).has("u; dn(u)");
}

#[test]
fn a_curl_matches_tangential_components() {
    let equations = "diff(k*(v_x - u_y), y) + c*u = 1; c*v = diff(k*(v_x - u_y), x)";
    let problem = case(2, "u, v", equations, UNLIKE).load();
    let found = formulas(&problem.interface_conditions([0, 1], Contact::Surface));
    let expected = jumps_of(&problem, [0, 1], "nx*v - ny*u; k*(v_x - u_y)");
    for normal in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.6, 0.8, 0.0]] {
        assert!(are_equivalent(&problem, &found, &expected, &normal), "{normal:?}");
    }
}

#[test]
fn a_field_without_derivatives_in_space_is_free_to_jump() {
    case(1, "u, s", "u_t = diff((1 + s^2)*u_x, x); s_t = k*(u - s)", UNLIKE)
        .evolving("u = 0, s = 0")
        .has("u; (1 + s^2)*u_x");
    case(1, "u", "u_t = -k*u", UNLIKE).evolving("u = 1").has("");
}

#[test]
fn an_insulator_takes_no_flux() {
    case(1, "u", "u_t = diff(k*u_x, x)", ["k: 2", "k: 0"]).evolving("u = 1").has("k*u_x");
}

#[test]
fn an_unknown_coefficient_is_continuous_within_a_material() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("readings.csv");
    std::fs::write(&table, "x,u\n1.5,1\n2.5,2\n").unwrap();
    let problem = case(1, "u, a", "div(a*grad(u)) = k", UNLIKE).with(&format!("data: {table:?}")).load();
    assert_conditions(&problem, [0, 0], "u; a; u_x");
    assert_conditions(&problem, [0, 1], "u; a*u_x");

    std::fs::write(&table, "x,t,u\n1.5,0.5,1\n2.5,0.5,2\n").unwrap();
    let evolving = case(1, "u, a", "u_t = div(a*grad(u)); a_t = 0", SAME).evolving("u = 0");
    evolving.with(&format!("data: {table:?}")).has("u; a; u_x");
}

#[test]
fn two_texts_are_paired_by_their_fields() {
    case(2, "u", "-lap(u) = 1", UNLIKE).beside("div(k*grad(u)) = 0").has("u; k*dn(u)");
    let swapped = "div(c*grad(v)) = 0; div(k*grad(u)) = 0";
    case(2, "u, v", "div(k*grad(u)) = 0; div(c*grad(v)) = 0", UNLIKE).beside(swapped).has("u; v; k*dn(u); c*dn(v)");
}

#[test]
fn conditions_have_names_and_kinds() {
    let problem = case(1, "w", "lap(k*lap(w)) = 0", UNLIKE).load();
    let conditions = problem.interface_conditions([0, 1], Contact::Surface);
    let names = Vec::from_iter(conditions.iter().map(|condition| condition.name.as_str()));
    assert_eq!(names, ["the value of w", "the moment of equation 1", "the flux of equation 1", "the slope of w"]);
    assert_eq!(conditions.iter().filter(|condition| condition.kind == ConditionKind::Value).count(), 1);
}
