//! The `outputs` key and `training.tolerance`.

use seamline_expr::Var;
use seamline_pde_zoo::{Output, OutputKind, Over, Selector, Source};

const SLAB: &str = "\
coordinates: [x, y]
time: [0, 2]
subdomains:
  glass: {shape: {box: {x: [0, 1], y: [0, 0.5]}, name: pane}, parameters: {k: 2, own: 7}}
  copper: {shape: {box: {x: [0, 1], y: [0.5, 1]}, name: copper}, parameters: {k: 400}}
equations: [u_t = div(k*grad(u))]
initial: [u = 1]
boundary: [{condition: u = 0}]
";

fn slab(output: &str) -> Source {
    Source::from_text("slab.yaml", &format!("{SLAB}outputs: {{q: {output}}}"), "")
}

fn read(output: &str) -> Output {
    slab(output).load().unwrap().outputs[0].clone()
}

/// Each subdomain's formula where the field and all its derivatives are 1, and the normal is along `x`.
fn coefficients(output: &Output) -> Vec<Option<f64>> {
    let value = |var| if matches!(var, Var::Normal(1)) { 0.0 } else { 1.0 };
    output.formulas.iter().map(|formula| Some(formula.as_ref()?.eval(value))).collect()
}

#[test]
fn a_value_is_read_in_the_subdomain_of_its_point() {
    let output = read("{value: own*u, at: [0.5, 0.25]}");
    assert!(matches!(&output.kind, OutputKind::Value { at, subdomain: 0 } if at[1] == 0.25));
    assert_eq!(coefficients(&output), [Some(7.0), None]);
    assert_eq!(output.time, Some(2.0));
    assert_eq!(read("{value: u, at: [0, 0, 0.5]}").time, Some(0.5));
    assert_eq!(read("{value: u, at: [0, 0], time: 1/4}").time, Some(0.25));
    let decay = "time: [0, 2]\nequations: u_t = -u\ninitial: u = 1\noutputs: {last: {value: u}}";
    assert_eq!(Source::from_text("decay", decay, "").load().unwrap().outputs[0].time, Some(2.0));
}

#[test]
fn over_is_the_domain_a_subdomain_or_faces() {
    assert!(matches!(read("{max: u}").kind, OutputKind::Max(Over { subdomain: None, faces: None })));
    assert!(matches!(read("{min: u, over: glass}").kind, OutputKind::Min(Over { subdomain: Some(0), faces: None })));
    assert!(matches!(read("{mean: u, in: copper}").kind, OutputKind::Mean(Over { subdomain: Some(1), faces: None })));
    assert_eq!(coefficients(&read("{integral: k*dn(u), over: x == 0}")), [Some(2.0), Some(400.0)]);
    assert_eq!(coefficients(&read("{integral: k*dn(u), over: y == 0.5 and ny < 0, in: copper}")), [None, Some(400.0)]);
    let first_selector = |over| match read(&format!("{{integral: u, over: {over}}}")).kind {
        OutputKind::Integral(Over { subdomain: None, faces: Some(faces) }) => faces[0].clone().unwrap(),
        other => panic!("{other:?}"),
    };
    assert!(matches!(first_selector("boundary"), Selector::All));
    assert!(matches!(first_selector("pane"), Selector::Named(name) if name == "pane"));
}

#[test]
fn faults_are_underlined() {
    let cases = [
        (slab("u"), "u", "what to take"),
        (slab("{value: u}"), "{value: u}", "`at` is missing"),
        (slab("{value: u, at: [2, 0]}"), "[2, 0]", "outside the domain"),
        (slab("{value: u, at: [0, 0, 1], time: 1}"), "time", "gives the time already"),
        (slab("{value: u, over: glass}"), "over", "cannot go with `value`"),
        (slab("{max: u, at: [0, 0]}"), "at", "cannot go with `max`"),
        (slab("{max: u, min: u}"), "min", "cannot go with `max`"),
        (slab("{max: u, time: 3}"), "3", "a time from 0.0 to 2.0"),
        (slab("{max: own*u}"), "own*u", "no value in the subdomain `copper`"),
        (slab("{max: u, over: glas}"), "glas", "did you mean `glass`"),
        (slab("{max: u, over: copper}"), "copper", "both a subdomain and a shape"),
        (slab("{max: u, over: y == 0.5}"), "y == 0.5", "selects no face"),
        (slab("{max: u, over: y == 0.5 and ny > 0, in: copper}"), "y == 0.5 and ny > 0", "selects no face"),
        (Source::open("robin").set("outputs.q={max: u, time: 0}"), "time", "steady"),
        (Source::open("fast-oscillator").set("outputs.q={max: 1}"), "max", "this problem has none"),
        (Source::open("robin").set("training.tolerance=1"), "1", "a relative error"),
        (Source::open("robin").set("training.tolerance=0"), "0", "a relative error"),
    ];
    for (source, underlined, phrase) in cases {
        let faults = source.load().map(drop).unwrap_err();
        let [fault] = faults.iter().collect::<Vec<_>>()[..] else { panic!("{faults}") };
        assert_eq!(fault.location().unwrap().text(), underlined, "{faults}");
        assert!(faults.to_string().contains(phrase), "{faults}");
    }
}

#[test]
fn the_tolerance_is_read() {
    let problem = Source::open("robin").set("training.tolerance=1e-8").load().unwrap();
    assert_eq!(problem.training.tolerance, Some(1e-8));
}
