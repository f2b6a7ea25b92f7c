//! Large formulas: within a limit they work, and past it they are refused.

use seamline_expr::{Expr, MAX_DEPTH, MAX_LENGTH, MAX_NESTING, MAX_SIZE, MAX_SUM_TERMS, Program, Unary, Var};

use crate::{assert_close, at, parse, scope};

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[track_caller]
fn assert_refused(text: &str, limit: usize) {
    let message = scope().formula(text).map(drop).unwrap_err().message;
    assert!(message.contains(&limit.to_string()), "{message}");
}

#[test]
fn nesting() {
    on_a_small_stack(|| {
        for (open, close) in [
            ("(", ")"),
            ("-", ""),
            ("x^", ""),
            ("sum(", ", n, 1, 1)"),
            ("if(x < 0 or y < 0 and z < 1 + x*", "/2, x, y)"),
        ] {
            let nested = |depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
            assert!(scope().formula(&nested(MAX_NESTING)).is_ok(), "{open}");
            assert_refused(&nested(MAX_NESTING + 1), MAX_NESTING);
        }
        assert_refused(&"(".repeat(MAX_LENGTH), MAX_NESTING);
    });
}

#[test]
fn length_depth_and_size() {
    on_a_small_stack(|| {
        let chain = |terms: usize| vec!["x"; terms].join("+");
        assert_eq!(at(&parse(&chain(MAX_DEPTH)), [1.0; 3]), MAX_DEPTH as f64);
        assert_refused(&chain(MAX_DEPTH + 1), MAX_DEPTH);
        assert_refused(&chain(MAX_LENGTH), MAX_LENGTH);

        assert!(scope().formula(&format!("sum(sin(n*x)/n, n, 1, {MAX_SUM_TERMS})")).is_ok());
        assert_refused(&format!("sum(x, n, 0, {MAX_SUM_TERMS})"), MAX_SUM_TERMS);
        assert_refused("sum(x, n, -1e308, 1e308)", MAX_SUM_TERMS);
        assert_refused("sum(sum(sum(x, l, 1, 9999), m, 1, 9999), n, 1, 9999)", MAX_SIZE);
        assert_refused(&format!("{}tan(x*y*z){}", "lap(".repeat(30), ")".repeat(30)), MAX_SIZE);
    });
}

/// Runs every traversal on a formula of `x`, built twice, whose value and slope at 0 are known.
fn assert_traversals(build: fn() -> Expr, slope: f64) {
    let (f, u) = (build(), parse("u"));
    assert!(f == build() && (&f - f.clone()).is_zero());
    assert_eq!(f.vars().len(), 1);
    assert_close(at(&f.diff(0), [0.0; 3]), slope, "the slope");
    assert_eq!(f.substitute(|_| Some(0.0.into())).as_constant(), Some(0.0));
    assert_eq!(Program::new(&[&f + 1.0]).evaluate(1, |_| &[0.0]), [[1.0]]);
    assert_eq!(f.separate(1).map(|products| products.len()), Some(1));
    assert_eq!(f.addends().len(), 1);
    assert!((&f * &u).linear_form().is_some_and(|form| form.terms[0].1 == f));
    assert_eq!((&f * &u).extract_data(&mut Vec::new()), u * Expr::var(Var::Column(0)));
    assert!(format!("{f:?}").contains("Coordinate"));
}

#[test]
fn exponential_sharing_costs_linear_time() {
    let doubled = || {
        let mut scope = scope();
        scope.define("p", parse("sin(x)"));
        for _ in 0..100 {
            scope.define("p", scope.formula("p + p").unwrap());
        }
        scope.formula("p").unwrap()
    };
    assert_traversals(doubled, 2_f64.powi(100));
}

#[test]
fn a_deep_formula_needs_no_stack() {
    on_a_small_stack(|| {
        assert_traversals(|| (0..50_000).fold(parse("x"), |f, _| f.apply(Unary::Sin)), 1.0);
    });
}
