//! What faulty text is told.

use seamline_expr::{Error, Expr};

use crate::{scope, scope_of};

/// `marked` has the expected span between `«` and `»`, and `said` is part of the message or help.
#[track_caller]
fn assert_fault<T: std::fmt::Debug>(parse: impl Fn(&str) -> Result<T, Error>, marked: &str, said: &str) {
    let mut text = marked.replace(['«', '»'], "");
    let error = parse(&text).expect_err(marked);
    text.insert(error.span.end, '»');
    text.insert(error.span.start, '«');
    assert_eq!(text, marked, "{error:?}");
    let all = format!("{error}; {}", error.help.as_deref().unwrap_or_default());
    assert!(all.contains(said), "{marked}: {all}");
}

fn assert_faults(cases: &[(&str, &str)]) {
    for (marked, said) in cases {
        assert_fault(|text| scope().formula(text), marked, said);
    }
}

#[test]
fn space_is_needed_to_differentiate_in_it() {
    let scope = scope_of(&[]).with_time("t").with_unknowns(&["c".into()]);
    for marked in ["u_t - «lap(u)»", "div(c*«grad(u)»)"] {
        assert_fault(|text| scope.formula(text), marked, "no coordinate of space");
    }
    assert_fault(|text| scope.without_fields().formula(text), "t + «c»", "not known before solving");
    assert_fault(|text| scope.check_name(text), "«c»", "already an unknown");
}

#[test]
fn syntax() {
    assert_faults(&[
        ("«»", "found the end"),
        ("1 +«»  ", "found the end"),
        ("1 + «*» 2", "found `*`"),
        ("2«x»", "`2*x`"),
        ("2«π»", "`2*π`"),
        ("2«exp»(x)", "`2*exp`"),
        ("(x + 1)«(»y + 1)", "to multiply"),
        ("sin «x»", "`sin(x)`"),
        ("2*«(»x + (1)", "no closing `)`"),
        ("sin«(»x", "no closing `)`"),
        ("x«)»", "found `)`"),
        ("min(x, «)»", "found `)`"),
        ("x«²»", "x^2"),
        ("«∇»u", "grad"),
        ("u«'»", "u_x"),
        ("x > 0 «&»& y > 0", "`and`"),
        ("x «=» 0", "`==`"),
        ("x«\u{200b}»", "\\u{200b}"),
    ]);
}

/// Piece by piece, the derivative would lose the jump, and with it the continuity of the flux.
#[test]
fn a_coefficient_that_jumps() {
    assert_faults(&[("«div(if(x < 0.5, 1, 10)*grad(u))»", "subdomain"), ("1 + «diff(sign(x)*u_x, x)»", "may jump")]);
    for smooth_enough in ["div((1 + abs(x))*grad(u))", "if(x < 0, 1, 2)*lap(u)", "diff(if(x < 0, 0, x^2), x)"] {
        scope().formula(smooth_enough).unwrap();
    }
}

#[test]
fn names() {
    assert_faults(&[
        ("1 + «lapp»(u)", "`lap`"),
        ("«Sin»(x)", "`sin`"),
        ("«arctan»(x)", "`atan`"),
        ("«Δu»", "lap(u)"),
        ("«Pi»", "`pi`"),
        ("«U»", "`u`"),
        ("«e»^x", "exp"),
        ("«xy»", "`x*y`"),
        ("«ux»", "`u_x`"),
        ("«u_t»", "`x`, `y`, `z`"),
        ("«t»", "`x`, `y`, `z`"),
        ("«x»(1 - x)", "`x*(...)`"),
        ("«sin» + 1", "is a function"),
        ("«nx»", "only on a boundary"),
        ("«dn(u)»", "only on a boundary"),
        ("if(1 > 0, 1, «oops»)", "unknown name"),
        ("sum(«oops», n, 1, 0)", "unknown name"),
        ("sum(n, n, 1, 2) + «n»", "unknown name"),
    ]);
    assert_fault(|text| scope().without_fields().formula(text), "x + «u_x»", "before solving");
    assert_fault(|text| scope_of(&["x"]).with_normals().formula(text), "«ny»", "unknown name");
}

#[test]
fn types_and_arguments() {
    assert_faults(&[
        ("«grad(u)»", "found a vector"),
        ("sin(«grad(u)»)", "found a vector"),
        ("div(«u»)", "expected a vector"),
        ("div(«grad(u) + 1»)", "cannot be added"),
        ("1 + «grad(u)*grad(v)»", "dot"),
        ("«grad(u)^2»", "dot(v, v)"),
        ("div(«[u, v]»)", "(3), found 2"),
        ("if(«x», 1, 2)", "expected a test"),
        ("x > 0 and «y»", "expected a test"),
        ("«sin(x, y)»", "`sin(f)`, found 2 arguments"),
        ("«max(x)»", "found 1 argument"),
        ("diff(u, «k»)", "expected a coordinate"),
        ("sum(x, «x», 1, 2)", "is a coordinate"),
        ("sum(n, «2», 1, 2)", "index"),
        ("sum(n, n, 1, «2.5»)", "found 2.5"),
        ("sum(n, n, «x», 2)", "varies"),
        ("«u_xxyyz»", "more than 4 times"),
        ("«lap(lap(u_x))»", "more than 4 times"),
    ]);
}

#[test]
fn constants_must_be_finite() {
    assert_faults(&[
        ("x + «1/0»", "divides by zero"),
        ("(«x/(1 - 1)»*2)", "divides by zero"),
        ("0*«sqrt(-1)»", "not a real number"),
        ("«(-8)^(1/3)»", "not a real number"),
        ("«1e999»", "too large"),
        ("if(x > 0, «log(0)», 1)", "infinite"),
        ("sum(x/«sinh(n*pi)», n, 1, 400)", "for n = 227"),
    ]);
}

#[test]
fn equations_and_tests() {
    for (marked, said) in [
        ("«lap(u)»", "`= 0`"),
        ("«u == 0»", "single `=`"),
        ("u = v «=» 0", "just one"),
        ("u =«»", "found the end"),
        ("«grad(u) = 0»", "one real equation"),
    ] {
        assert_fault(|text| scope().equation(text), marked, said);
    }
    assert_fault(|text| scope().test(text), "«x + 1»", "expected a test");
}

#[test]
fn a_new_name_must_be_free() {
    for name in ["rho_0", "ν", "k_x", "e"] {
        assert_eq!(scope().check_name(name), Ok(()));
    }
    for name in ["", "2a", "a b", "a-b", "and", "sin", "pi", "nx", "x", "u", "u_xy", "k"] {
        assert_fault(|name| scope().check_name(name), &format!("«{name}»"), name);
    }
}

#[test]
fn too_many_coordinates_are_refused() {
    let scope = scope_of(&Vec::from_iter("a b c d f g h j k l m n o p q r s".split(' ').chain(["t"])));
    assert_fault::<Expr>(|text| scope.formula(text), "«u_f»", "18 coordinates");
}
