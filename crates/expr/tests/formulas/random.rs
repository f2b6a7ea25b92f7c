//! Properties of random formulas.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Expr, Program, Var};

use crate::algebra::assert_separates;
use crate::{POINTS, assert_close, assert_same, at, parse, scope, value_of};

/// Every operation, with `#` for an operand, arranged to be finite wherever its operands are.
const FORMS: &str = "# + #; # - #; # * #; -#; 1.5*#; #/(2 + sin(#)); #^2; #^3; (1 + #^2)^-2; \
    (2 + cos(#))^tanh(#); (1 + #^2)^0.7; tan(sin(#)); asin(sin(#)/2); acos(cos(#)/2); atan(#); \
    sinh(sin(#)); cosh(sin(#)); exp(-#^2); log(1 + #^2); sqrt(1 + #^2); erf(#); asinh(#); sech(#); \
    abs(#); #*sign(x); #*floor(2*y); min(#, #); max(#, #); atan2(#, 2 + cos(#)); \
    if(x < y, #, #); if(z >= 0, #, #)";
const COORDINATES: [&str; 5] = ["x", "y", "z", "0.7", "k"];
const VARIABLES: [&str; 8] = ["x", "y", "z", "0.7", "u", "v", "u_xy", "nx"];

fn formula(rng: &mut ChaCha8Rng, forms: &[&str], leaves: &[&str], depth: usize) -> String {
    if depth == 0 || rng.random_bool(0.1) {
        return (*leaves.choose(rng).unwrap()).to_owned();
    }
    let mut pieces = forms.choose(rng).unwrap().split('#');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| format!("{text}({}){piece}", formula(rng, forms, leaves, depth - 1)))
}

fn formulas(forms: &str, leaves: &[&str]) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(12);
    let forms: Vec<_> = forms.split("; ").collect();
    (0..500).map(|_| formula(&mut rng, &forms, leaves, 3)).collect()
}

#[track_caller]
fn assert_slope(found: f64, f: impl Fn(f64) -> f64, text: &str) {
    let expected = (f(1e-6) - f(-1e-6)) / 2e-6;
    let close = (found - expected).abs() < 1e-6 * (1.0 + expected.abs() + f(0.0).abs());
    assert!(close, "{text}: expected {expected}, found {found}");
}

#[test]
fn diff_matches_finite_differences_to_third_order() {
    for text in formulas(FORMS, &COORDINATES) {
        let point = [0.3137, 0.6421, -0.4179];
        let mut f = parse(&text);
        for axis in [0, 1, 0] {
            let moved = |step| {
                let mut point = point;
                point[axis] += step;
                at(&f, point)
            };
            assert_slope(at(&f.diff(axis), point), moved, &text);
            f = f.diff(axis);
        }
    }
}

#[test]
fn derivative_matches_finite_differences() {
    for text in formulas(FORMS, &VARIABLES) {
        let (f, point) = (parse(&text), [0.3137, 0.6421, -0.4179]);
        for by in f.vars() {
            let moved = |step| f.eval(|var| value_of(var, point) + step * f64::from(var == by));
            assert_slope(at(&f.derivative(by), point), moved, &text);
        }
    }
}

#[test]
fn a_program_equals_eval_across_blocks() {
    let mut rng = ChaCha8Rng::seed_from_u64(123);
    let len = 300;
    let columns = [(); 3].map(|()| Vec::from_iter((0..len).map(|_| rng.random_range(-1.0..1.0))));
    let texts = formulas(FORMS, &COORDINATES);
    let outputs: Vec<_> = texts.iter().map(|text| parse(text)).collect();
    let values = Program::new(&outputs).evaluate(len, |var| match var {
        Var::Coordinate(axis) => &columns[axis],
        _ => panic!("only coordinates occur"),
    });
    for ((text, expr), values) in texts.iter().zip(&outputs).zip(values) {
        assert_eq!(values.len(), len);
        for (row, value) in values.into_iter().enumerate() {
            assert_close(value, at(expr, columns.each_ref().map(|column| column[row])), text);
        }
    }
}

#[test]
fn addends_and_extracted_data_keep_the_value() {
    let sums = formulas("# + #; # - #; -#; 3*#; #/4; #*#; sin(#)", &VARIABLES);
    for text in formulas(FORMS, &VARIABLES).into_iter().chain(sums) {
        let expr = parse(&text);
        assert_same(&expr.addends().into_iter().sum(), &text);

        let mut data = Vec::new();
        let rest = expr.extract_data(&mut data);
        assert!(!data.iter().any(Expr::has_fields), "{text}");
        assert!(rest.vars().iter().all(|var| matches!(var, Var::Field(_) | Var::Column(_))));
        let restore = |var| if let Var::Column(i) = var { Some(data[i].clone()) } else { None };
        assert_same(&rest.substitute(restore), &text);
    }
}

#[test]
fn a_linear_form_equals_the_original() {
    let forms = "# + #; # - #; -#; k*#; #/(2 + z); #*exp(y)";
    // A field may not be differentiated across a test, so the two take turns.
    let with = |form: &str| Vec::from_iter(formulas(&format!("{forms}; {form}"), &["u", "v", "u_x", "sin(x)", "2"]));
    for text in [with("if(x > 0, #, #)"), with("diff(#, y)")].concat() {
        let form = parse(&text).linear_form().expect(&text);
        assert!(!form.rest.has_fields() && !form.terms.iter().any(|term| term.1.has_fields()));
        let terms = form.terms.iter().map(|(field, factor)| factor * Expr::var(Var::Field(*field)));
        assert_same(&(terms.sum::<Expr>() + form.rest), &text);
    }
}

#[test]
fn separated_products_equal_the_original() {
    let forms = "# + #; # - #; # * #; -#; #^2; #/(3*y*exp(x)); 0.5*#; diff(#, x)";
    let leaves = ["x", "y", "z", "2", "tan(z)", "exp(x - y)", "sin(2*x + z)", "cos(1 - y - x)"];
    for text in formulas(forms, &leaves) {
        assert_separates(&parse(&text).separate(256).expect(&text), &text);
    }
}

#[test]
fn mangled_text_is_parsed_or_refused_with_a_valid_span() {
    let mut rng = ChaCha8Rng::seed_from_u64(1234);
    let debris: Vec<_> = "()[],=<>!+-*/^._ 09eExuπ−²Δ\0\u{301}😀".chars().collect();
    let forms = "# + #; #/#; -#^#; sum(#*n, n, 0, 3); if(# < 1 and not x == y, #, 1e-3); \
        div(#*grad(#)); dot([#, 1, 2], grad(#)); dn(#); diff(#, x); diff(c*#, t); u_t*#";
    let scope = scope().with_time("t").with_unknowns(&["c".into()]).with_normals();
    let (mut parsed, mut refused) = (0, 0);
    for text in formulas(forms, &VARIABLES) {
        let mut chars: Vec<_> = format!("{text} = u_x").chars().collect();
        for _ in 0..20 {
            let text = String::from_iter(&chars);
            if let Err(error) = scope.equation(&text) {
                assert!(text.get(error.span).is_some(), "{text}");
                refused += 1;
            } else {
                parsed += 1;
            }
            let start = rng.random_range(0..=chars.len());
            let end = chars.len().min(start + rng.random_range(0..3));
            let count = rng.random_range(0..2);
            chars.splice(start..end, debris.sample(&mut rng, count).copied());
        }
    }
    assert!(parsed > 100 && refused > 100, "{parsed} parsed, {refused} refused");
}

#[test]
fn simplification_keeps_the_value() {
    // With each leaf replaced by a number, only constant folding is at work.
    let forms = "# + #; # - #; # * #; -#; 2*#; #/1; #^1; #^0; 1^#; min(#, #); if(# < #, #, #)";
    for text in formulas(forms, &["x", "x", "y", "0", "1", "-1"]) {
        let [x, y, _] = POINTS[0].map(|value| value.to_string());
        let folded = parse(&text.replace('x', &x).replace('y', &y)).as_constant().unwrap();
        assert_close(at(&parse(&text), POINTS[0]), folded, &text);
    }
}

#[test]
fn bounds_hold_every_sampled_value() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let singular = "#/#; sqrt(#); log(#); tan(#); asin(#); #^-3; #^#; atan2(#, #); # < #; floor(#); # - #; min(#, #)";
    let mut bounded = 0;
    for text in formulas(FORMS, &COORDINATES).into_iter().chain(formulas(singular, &COORDINATES)) {
        // The language refuses a formula with a part that is infinite throughout, such as `log(y - y)`.
        let Ok(formula) = scope().formula(&text) else { continue };
        for size in [3.0, 0.3, 1e-3] {
            let domain = [(); 3].map(|()| rng.random_range(-2.0..1.0)).map(|low| [low, low + size]);
            let [low, high] = formula.bounds(&domain).unwrap_or([f64::NAN; 2]);
            bounded += usize::from(size < 0.01 && high - low < 0.1);
            for _ in 0..20 {
                let value = at(&formula, domain.map(|[low, high]| rng.random_range(low..high)));
                let rounding = 1e-12 * (1.0 + value.abs());
                let is_inside = low - rounding <= value && value <= high + rounding;
                assert!(is_inside || !value.is_finite(), "{text} on {domain:?}: {value} is outside {low}..{high}");
            }
        }
    }
    assert!(bounded > 600, "only {bounded} of 1000 formulas have close bounds in a small box");
}
