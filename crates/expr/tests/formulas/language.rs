//! What correct text means.

use std::f64::consts::{FRAC_PI_2, PI};

use seamline_expr::{Closure, Expr, Field, Partial, Program, Scope, Var, names_in};

use crate::{POINTS, assert_close, assert_same, at, parse, scope, scope_of};

fn assert_values(cases: &[(&str, f64)]) {
    for &(text, expected) in cases {
        assert_close(parse(text).as_constant().expect(text), expected, text);
    }
}

#[test]
fn precedence_is_that_of_mathematics() {
    assert_values(&[
        ("-2^2", -4.0),
        ("(-2)^2", 4.0),
        ("2^3^2", 512.0),
        ("2**3**2", 512.0),
        ("2^-1", 0.5),
        ("2^-1*4", 2.0),
        ("2^-1^2", 0.5),
        ("2*-3^2", -18.0),
        ("8/4/2", 1.0),
        ("8/-4/2", -1.0),
        ("1 - 2 - 3", -4.0),
        ("1 + 2*3^2", 19.0),
        ("- -+3", 3.0),
        ("1e3 + .5 + 2. + 25E-2", 1002.75),
        ("−2 × π ÷ 4", -FRAC_PI_2),
        ("1 +\n\t2", 3.0),
        ("1 < 2 or 1 > 2 and 1 > 2", 1.0),
        ("not 1 > 2 and 1 > 2", 0.0),
        ("3 > 2 > 1", 1.0),
        ("1 + 1 == 2", 1.0),
    ]);
}

#[test]
fn functions_agree_with_the_standard_library() {
    let x = 0.4_f64;
    assert_values(&[
        ("sec(0.4)", 1.0 / x.cos()),
        ("csc(0.4)", 1.0 / x.sin()),
        ("cot(0.4)", 1.0 / x.tan()),
        ("sech(-0.4)", 1.0 / x.cosh()),
        ("coth(0.4)", 1.0 / x.tanh()),
        ("asinh(-1e9)", (-1e9_f64).asinh()),
        ("acosh(3)", 3_f64.acosh()),
        ("atanh(0.4)", x.atanh()),
        ("ln(0.4) + log(0.4)", 2.0 * x.ln()),
        ("log2(8) + log10(100)", 5.0),
        ("ceil(0.4) + floor(-0.4) + sign(0)", 0.0),
        // Abramowitz and Stegun, table 7.1.
        ("erf(1)", 0.842_700_792_9),
        ("erfc(1)", 0.157_299_207_1),
        ("exp(49)*erfc(7)", 0.079_800_054_329),
        ("1e-12 == 0", 0.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("atan2(1, -1)", 0.75 * PI),
        ("hypot(3, 4) + pow(2, 3)", 13.0),
        ("min(3, 1, 2) + max(3, 5)", 6.0),
        ("sum(n^2, n, 1, 10)", 385.0),
        ("sum(sum(1, m, 1, n - 1), n, 1, 4)", 6.0),
        ("sum(k, k, -1, 3)", 5.0),
    ]);
}

#[test]
fn operators_expand_to_partial_derivatives() {
    for (text, expanded) in [
        ("lap(u)", "u_xx + u_yy + u_zz"),
        ("div(k*grad(u))", "k*lap(u) + y*u_x + x*u_y"),
        ("div([u, v, 0]/2 - grad(v))", "(u_x + v_y)/2 - lap(v)"),
        ("dot([u, v, 1], -grad(u)*3)", "-3*(u*u_x + v*u_y + u_z)"),
        ("dn(u*x)", "nx*(u + x*u_x) + x*(ny*u_y + nz*u_z)"),
        ("diff(u^2, x)", "2*u*u_x"),
        ("diff(u_xy, x) + k_xy", "u_yxx + 1"),
        ("diff(diff(diff(diff(diff(x^5, x), x), x), x), x)", "120"),
    ] {
        assert_same(&parse(text), expanded);
    }
}

#[test]
fn suffixes_spell_coordinates_of_any_length() {
    let mut scope = scope_of(&["t", "theta", "x_1", "th"]);
    let partial = |orders: [u8; 4]| Partial(std::array::from_fn(|axis| orders.get(axis).copied().unwrap_or(0)));
    let u = |orders| Expr::var(Var::Field(Field { side: 0, index: 0, partial: partial(orders) }));
    assert_eq!(scope.formula("u_thetatheta"), Ok(u([0, 2, 0, 0])));
    assert_eq!(scope.formula("u_ttthx_1"), Ok(u([2, 0, 1, 1])));

    scope.define("wall_heat", scope.formula("3*theta").unwrap());
    assert_eq!(scope.formula("wall_heat_theta"), Ok(3.0.into()));
    scope.define("wall_heat_theta", 7.0.into());
    assert_eq!(scope.formula("wall_heat_theta"), Ok(7.0.into()));
}

#[test]
fn tests_give_one_or_zero() {
    let scope = scope().with_tolerance(1e-6);
    for (text, expected) in [
        ("x == 0.5", 1.0),
        ("x != 0.5", 0.0),
        ("x == 0.501", 0.0),
        ("0 < x < 1", 1.0),
        ("0 < y < 1", 0.0),
        ("y ≥ 2 and y <= 2", 1.0),
        ("y > 2 or not z < 0", 1.0),
        ("not (y > 1 or z > 1)", 0.0),
    ] {
        assert_eq!(at(&scope.test(text).unwrap(), [0.5 + 1e-7, 2.0, 0.0]), expected, "{text}");
    }
}

#[test]
fn an_untaken_branch_has_no_effect() {
    for (text, expected) in [
        ("if(x > 0, sqrt(x), 2*x)", [-2.0, 2.0, 0.0]),
        ("max(sqrt(x), x^2)", [1.0, -2.0, 2.0]),
        ("min(x^2, log(x))", [1.0, -2.0, 2.0]),
        ("sqrt(max(x, 0))", [0.0, 0.0, 0.0]),
        ("(2*max(x, 0))^1.5", [0.0, 0.0, 0.0]),
        ("abs(x)", [1.0, -1.0, 0.0]),
        ("sech(1000*x)", [0.0, 0.0, 0.0]),
        ("sum(if(n == 0, 1, x/n), n, 0, 1)", [0.0, 1.0, 0.0]),
        ("sum(n != 0 and 1/n > 0, n, 0, 1)", [1.0, 0.0, 0.0]),
    ] {
        let f = parse(text);
        let jet = [f.clone(), f.diff(0), f.diff(0).diff(0)].map(|f| at(&f, [-1.0, 0.0, 0.0]));
        assert_eq!(jet, expected, "{text}");
    }
}

#[test]
fn the_flux_is_what_div_is_taken_of() {
    let flux = |text| scope().equation(text).unwrap().flux;
    for (text, along_x) in [
        ("-div(k*grad(u)) = 1", "k*u_x"),
        ("u = 2*(div(k*grad(u)) + 1)/4", "k*u_x"),
        ("-2*div(k*grad(u)) = 4*div([u, v, 0])", "k*u_x + 2*u"),
        ("div([u, v, 0]) = 3*lap(u) + div(grad(k))", "u_x - u/3"),
        ("diff(k*x*u_x, x)/x = 1", "k*x*u_x"),
        ("diff(k*u_x, x) + diff(k*u_y, y) = 3*u_x", "k*u_x"),
    ] {
        assert_same(&flux(text).expect(text)[0], along_x);
    }
    for text in ["lap(u) = 0", "lap(u) = div(grad(k))", "u_xx + u*u_x = 0"] {
        assert_eq!(flux(text), None, "{text}");
    }
}

#[test]
fn a_residual_is_left_minus_right() {
    assert_same(&scope().equation("u_x = v + 1").unwrap().residual(), "u_x - v - 1");
}

#[test]
fn names_are_listed_once_even_from_broken_text() {
    assert_eq!(names_in("2e3*a + sin(a_x and ν) $ a"), ["a", "sin", "a_x", "ν"]);
}

#[test]
fn dependencies_see_through_derivatives() {
    let found = scope().dependencies("a_xx + b_1 + c_x + sin(u_x)", &["a", "b", "b_1", "c", "c_x"]);
    assert_eq!(Vec::from_iter(found), ["a", "b_1", "c_x"]);
}

#[test]
fn time_is_no_part_of_space_and_an_unknown_is_constant() {
    let scope = scope_of(&["x", "y"]).with_time("t").with_unknowns(&["c".into()]).with_normals();
    let pairs = [
        ["lap(u)", "u_xx + u_yy"],
        ["dn(u_t)", "u_xt*nx + u_yt*ny"],
        ["dot([1, t], grad(u))", "u_x + t*u_y"],
        ["diff(c*t*u, t)", "c*u + c*t*u_t"],
    ];
    for pair in pairs {
        let [found, expected] = pair.map(|text| at(&scope.formula(text).unwrap(), POINTS[0]));
        assert_close(found, expected, pair[0]);
    }
}

#[test]
fn a_closure_is_evaluated_at_each_point_and_never_differentiated() {
    let closure = Closure::new(|point| point[0] - 10.0 * point[1]);
    let scope = Scope::new(&["x".into()], &[]).with_time("t").with_closures(&[("f".into(), closure)]);
    let formula = scope.formula("2*f^2 + x").unwrap();
    let columns = [[3.0, 5.0], [0.1, 0.2]];
    let column = |var| &columns[usize::from(var == Var::Coordinate(1))][..];
    assert_eq!(Program::new(std::slice::from_ref(&formula)).evaluate(2, column), [[11.0, 23.0]]);
    assert_eq!(formula.eval(|var| column(var)[1]), 23.0);
    assert!(scope.formula("f_x").unwrap_err().message.contains("differentiates a closure"));
}
