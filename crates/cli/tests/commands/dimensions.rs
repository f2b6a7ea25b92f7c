//! Problems with more than three coordinates.

use std::f64::consts::PI;

use crate::{Desk, assert_mentions, assert_refused, json, stdout};

/// The solution is `exp(a)*cos(d) + b*c`.
const CUBE: &str = "\
coordinates: [a, b, c, d]
parameters: {exact: exp(a)*cos(d) + b*c}
domain: {box: [[0, 1], [0, 1], [0, 1], [0, 2]]}
equations: [lap(u) = 0]
boundary:
  - {where: d == 2, condition: dn(u) + u = dn(exact) + exact}
  - {condition: u = exact}
reference: {exact: {u: exact}}
outputs:
  probe: {value: u_d, at: [0.5, 0.5, 0.5, 1.5]}
  flow: {integral: dn(u), over: d == 2}
  peak: {max: u}
";

/// The solution is `r2 + 10*t`.
const BALL: &str = "\
coordinates: [a, b, c, d, f]
time: {t: [0, 0.02]}
parameters: {r2: a^2 + b^2 + c^2 + d^2 + f^2}
domain: {ball: {center: [0, 0, 0, 0, 0], radius: 1}, name: skin}
equations: [u_t = lap(u)]
boundary: [{where: skin, condition: dn(u) = 2}]
initial: [u = r2]
";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("cube.yaml", CUBE);
    desk.write("ball.yaml", BALL);
    desk
}

/// The numbers in the first row of a table, with NaN for anything else.
fn first_row(table: &str) -> Vec<f64> {
    table.lines().nth(1).unwrap().split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

#[test]
fn a_box_is_solved_with_honest_errors_and_every_command_answers() {
    let desk = desk();
    assert_mentions(stdout(&desk.run("check cube.yaml").success()), &["d in [0, 2]", "d = 2: dn(u) + u"]);
    assert_eq!(
        json(&desk.run("solve cube.yaml --out run --time-limit 1e-9 --json").code(3))["stop_reason"],
        "time-limit"
    );
    let summary = json(&desk.run("resume run --time-limit 600 --json").success());
    let estimate = summary["estimated_error"]["u"].as_f64().unwrap();
    let error = summary["relative_l2"]["domain"].as_f64().unwrap();
    assert!(estimate < 1e-6 && (error..5.0 * error).contains(&estimate), "{estimate} for {error}");
    let e = 1f64.exp();
    for (name, exact) in [("probe", -e.sqrt() * 1.5f64.sin()), ("flow", (1.0 - e) * 2f64.sin()), ("peak", e + 1.0)] {
        let [value, error] = ["value", "error"].map(|key| summary["outputs"][name][key].as_f64().unwrap());
        assert!((value - exact).abs() <= error && error < 1e-3, "{name}: {value} ± {error} for {exact}");
    }

    desk.write("points.csv", "a,b,c,d\n0,1,1,2\n0,1,1,2.1\n");
    let values = desk.run("eval run --points points.csv").success();
    assert!((first_row(stdout(&values))[4] - 2f64.cos() - 1.0).abs() < 1e-4);
    assert!(stdout(&values).ends_with("2.1,\n"), "the last coordinate decides what is outside");
    assert_mentions(stdout(&desk.run("eval run --integral exp(-1e8*(d-1)^2)").success()), &[",inf,"]);
    assert!(desk.path("run/report-figures/slices.svg").exists());
    assert_eq!(json(&desk.run("bench cube.yaml --steps 1 --json").success())["parameters"], 500);
    desk.run("report run run").success();
    for command in ["export run", "check cube.yaml --draw cube.svg", "solve cube.yaml --out next --from run"] {
        assert_refused(desk.run(command), &["3 coordinates"]);
    }
}

#[test]
fn a_ball_evolves_and_has_its_volume() {
    let desk = desk();
    desk.run("solve ball.yaml --out run").success();
    let [_, _, value, error, measure] = first_row(stdout(&desk.run("eval run --integral u").success()))[..] else {
        panic!()
    };
    let volume = 8.0 * PI * PI / 15.0;
    assert!((measure - volume).abs() < 1e-9);
    assert!((value - volume * (5.0 / 7.0 + 0.2)).abs() <= error && error < 1e-3, "{value} ± {error}");
}

#[test]
fn what_cannot_be_solved_or_checked_is_refused() {
    let desk = desk();
    for (file, setting, phrase) in [
        ("cube", "periodic=[a]", "`periodic` cannot go with more than 3"),
        ("cube", "fields=[u, v]", "more than one real field"),
        ("cube", "net.hidden=[8]", "`net` cannot"),
        ("cube", "reference=fem", "`reference: fem` cannot"),
        ("cube", "equations=[lap(lap(u)) = 0]", "third order"),
        ("cube", "equations=[lap(u) = delta(d - 1)]", "`delta` cannot"),
        ("cube", "equations=[lap(u) = integral(u)]", "`integral`"),
        ("cube", "equations=[det(grad(grad(u))) = 1]", "at most three coordinates"),
        ("cube", "boundary=[{where: d < 2, condition: u = 0}]", "no condition covers"),
        ("cube", "boundary.0.where=d == 3", "selects no"),
        ("ball", "equations=[u_tt = lap(u)]", "along time"),
    ] {
        assert_refused(desk.command(&format!("check {file}.yaml --set")).arg(setting).assert(), &[phrase]);
    }
}
