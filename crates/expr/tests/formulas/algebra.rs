//! Simplifying, compiling and taking formulas apart, on chosen examples.

use std::collections::BTreeSet;

use seamline_expr::{Binary, Expr, Instruction, MAX_AXES, Program, Var};

use crate::{POINTS, assert_close, assert_same, at, parse, scope};

/// Laplace's equation on the unit square, with the value 1 on `y = 0` and 0 on the other edges.
const LAPLACE_SERIES: &str = "sum(4/((2*n + 1)*pi) * sin((2*n + 1)*pi*x) \
    * (exp(-(2*n + 1)*pi*y) - exp((2*n + 1)*pi*(y - 2))) / (1 - exp(-2*(2*n + 1)*pi)), n, 0, 399)";

const SINE_GORDON: &str = "(1 + 0.3*x - 0.3*y)*cos(7.5*pi*x)*cos(7.5*pi*y)*cos(2.5*pi*z)";

#[test]
fn constructors_simplify() {
    for (text, simplified) in [
        ("(0 + x*1)/1 - 0", "x"),
        ("0*u + 0/x + x^0", "1"),
        ("sin(x + u) - sin(x + u)", "0"),
        ("-u + u", "0"),
        ("- -u^1", "u"),
        ("u - -v", "u + v"),
        ("2*(-(3*u))", "-6*u"),
        ("u*v", "v*u"),
        ("if(x > 0, u, u)", "u"),
    ] {
        assert_eq!(parse(text), parse(simplified), "{text}");
    }
    assert_ne!(parse("u - v"), parse("v - u"));
}

#[test]
fn substitution_is_simultaneous() {
    let swapped = parse("x - 2*y + u").substitute(|var| match var {
        Var::Coordinate(axis) => Some(Var::Coordinate(1 - axis).into()),
        _ => None,
    });
    assert_eq!(swapped, parse("y - 2*x + u"));
}

#[test]
fn addends_carry_their_signs_and_factors() {
    let addends = parse("u_x - 2*(v - x*(u + 1)) + -(y + 3)/4").addends();
    let expected = ["u_x", "-2*v", "2*(x*(u + 1))", "-0.25*y", "-0.75"];
    assert_eq!(addends, expected.map(parse));
    assert_eq!(parse("0").addends(), []);
}

#[test]
fn data_is_gathered_and_shared() {
    let mut data = Vec::new();
    let first = parse("sin(x) + k*u - 3 + 2*v - y").extract_data(&mut data);
    let second = parse("k*v + 1").extract_data(&mut data);
    assert_eq!(data, ["k", "sin(x) - 3 - y"].map(parse));
    let column = |index| Expr::var(Var::Column(index));
    assert_eq!(first, column(0) * parse("u") + parse("2*v") + column(1));
    assert_eq!(second, column(0) * parse("v") + 1.0);
}

#[test]
fn linearity_is_recognised() {
    let form = parse("div(k*grad(u)) - if(x > 0, v, 1)/k").linear_form().unwrap();
    assert_eq!(form.terms.len(), 6);
    for text in ["u*u_x", "sin(u)", "1/u", "u^2", "abs(u)", "floor(u)", "if(u > 0, u, 0)"] {
        assert_eq!(parse(text).linear_form(), None, "{text}");
    }
}

#[track_caller]
pub(crate) fn assert_separates(products: &[[Expr; MAX_AXES]], text: &str) {
    for (axis, factor) in products.iter().flat_map(|factors| factors.iter().enumerate()) {
        assert!(factor.vars().is_subset(&BTreeSet::from([Var::Coordinate(axis)])), "{text}");
    }
    let multiply = |[a, b, c, d]: &[Expr; MAX_AXES]| a * b * c * d;
    assert_same(&products.iter().map(multiply).sum(), text);
}

#[test]
fn separation_finds_few_products() {
    for (text, count) in [
        ("0", 0),
        ("3", 1),
        ("tan(y)/(2 + y)", 1),
        ("x*y - y*x/1 + (x*z - 2*z*x + x*z)", 0),
        ("x*y + x*sin(y) + x", 1),
        ("exp(1 - x^2 + 2*y - z)", 1),
        ("2^(x - y)", 1),
        ("(x*y)^-3", 1),
        ("lap(sin(3*x)*sin(5*y)*cos(z))", 1),
        ("(x + z)/(2*y*exp(x))", 2),
        ("sin(x - 2*y + 1)", 2),
        ("cos(x + y + z)", 4),
        ("(x - y)^3", 4),
        (SINE_GORDON, 2),
    ] {
        let products = parse(text).separate(count).expect(text);
        assert_eq!(products.len(), count, "{text}");
        assert_separates(&products, text);
        assert!(count == 0 || parse(text).separate(count - 1).is_none(), "{text}");
    }
    let source = format!("lap({SINE_GORDON})");
    assert_separates(&parse(&source).separate(4).unwrap(), &source);
}

#[test]
fn separation_refuses_what_it_cannot_do() {
    for text in ["sin(x*y)", "1/(x + y)", "sqrt(x*y)", "(x*y)^0.5", "(x + y)^-1", "u*x", "nx"] {
        assert_eq!(parse(text).separate(100), None, "{text}");
    }
    assert_eq!(parse("(((x + y + z)^8)^8)^8").separate(usize::MAX), None);
}

#[test]
fn a_long_series_evaluates_differentiates_and_separates() {
    let series = scope().formula(LAPLACE_SERIES).unwrap();
    let program = Program::new(&[series.clone(), series.diff(0).diff(0) + series.diff(1).diff(1)]);
    let values = program.evaluate(1, |_| &[0.5]);
    // The four rotations of the problem add up to the constant 1.
    assert_close(values[0][0], 0.25, "the centre");
    assert_close(values[1][0], 0.0, "the Laplacian");
    assert_eq!(series.separate(400).map(|products| products.len()), Some(400));
    assert!(scope().formula(&format!("lap(lap({LAPLACE_SERIES}))")).is_ok());
}

#[test]
fn a_program_shares_work_and_multiplies_out_powers() {
    let outputs = ["sin(x)^4", "sin(x)^2", "sin(x)^4"].map(parse);
    let program = Program::new(&outputs);
    let square = |operand| Instruction::Binary(Binary::Mul, operand, operand);
    assert_eq!(program.instructions()[2..], [square(1), square(2)]);
    assert_eq!(program.outputs(), [3, 2, 3]);
    assert_eq!(program.evaluate(0, |_| &[]), [[]; 3]);
    let values = program.evaluate(1, |_| &POINTS[0]);
    assert_close(values[1][0], at(&outputs[1], POINTS[0]), "an output that is also an operand");
}
