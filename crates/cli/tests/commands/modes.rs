//! Eigenvalue problems and integrals, from the file to the exports.

use std::f64::consts::PI;

use crate::{Desk, assert_mentions, assert_refused, json, stdout};

const STRING: &str = "\
coordinates: [x]
eigenvalue: {name: lam, count: 3}
domain: {box: {x: [0, 1]}}
equations: [-u_xx = lam*u]
boundary: [{condition: u = 0}]
";

fn with_string() -> Desk {
    let desk = Desk::new();
    desk.write("string.yaml", STRING);
    desk
}

#[test]
fn each_mode_of_a_run_can_be_evaluated_and_exported() {
    let desk = with_string();
    assert_mentions(stdout(&desk.run("check string.yaml").success()), &["lam: 3 modes, the lowest"]);
    let summary = json(&desk.run("solve string.yaml --out run --json").success());
    let [value, error] = ["eigenvalues", "eigenvalue_errors"].map(|key| summary[key][2].as_f64().unwrap());
    assert!((value - 9.0 * PI * PI).abs() <= error && error < 1e-3, "{summary}");

    let printed = desk.run("eval run --mode 2 --integral u_x^2 --integral lam*u^2").success();
    let integrals = stdout(&printed).lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse::<f64>().unwrap());
    assert_eq!(Vec::from_iter(integrals.map(|integral| (1e3 * integral / (PI * PI)).round())), [4e3; 2]);
    desk.run("export run --mode 3 --format csv").success();
    assert!(desk.list("run").contains(&"mode-3.csv".to_owned()));
    assert_refused(desk.run("export run --mode 4"), &["there is no mode 4", "has 3"]);
    assert_refused(desk.run("eval run --mode 0 --integral u"), &["they count from 1"]);
    assert_refused(Desk::solved().run("export run --mode 1"), &["has no modes"]);
}

#[test]
fn what_cannot_be_solved_is_refused() {
    let desk = with_string();
    for (change, phrase) in [
        ("equations=[-u_xx=lam*u+1]", "must hold when all fields are 0"),
        ("equations=[-u_xx=lam*u^3]", "must be linear in the fields"),
        ("equations=[-u_xx=lam^2*u]", "must be linear in `lam`"),
        ("equations=[-u_xx=lam*u+integral(u)]", "cannot have an integral"),
        ("net.hidden=[8]", "trained networks cannot"),
        ("eigenvalue.count=201", "200"),
    ] {
        assert_refused(desk.run(&format!("check string.yaml --set {change}")), &[phrase]);
    }
    assert_refused(desk.run("check rod.yaml --set constraints=[integral(u)=1]"), &["trained networks cannot"]);
    assert_refused(desk.run("check rod.yaml --set constraints=[integral(u)=x]"), &["must be integrated"]);
}
