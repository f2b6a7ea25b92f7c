use serde_json::json;

use crate::{Desk, ROD, assert_mentions, assert_refused, json, keys, stdout};

const ONE_STEP_OF_ADAM: &str = "training.phases=[{optimizer: adam, steps: 1}]";

/// The solution is `a*sin(pi*x)`.
const SAG: &str = "\
coordinates: [x]
domain: {box: {x: [0, 1]}}
parameters: {a: 1}
equations: [-lap(u) = a*pi^2*sin(pi*x)]
boundary: [{condition: u = 0}]
outputs: {middle: {value: u, at: [0.5]}}
";

#[test]
fn json_has_the_documented_keys_in_order() {
    let summary = json(&Desk::new().run("solve rod.yaml --seed 5 --json").success());
    let documented = "verdict estimated_error tolerance stop_reason seconds steps ms_per_step parameters seed slabs unknowns standard_errors \
                      outputs balances doubts notes checks run relative_l2 interface_l2";
    assert_eq!(keys(&summary).join(" "), documented);
    // Two networks, each of 2 * 8 parameters and then 8 + 1.
    assert_eq!(summary["parameters"], 50);
    assert_eq!((&summary["verdict"], &summary["seed"]), (&json!("converged"), &json!(5)));
    assert_eq!(keys(&summary["relative_l2"]), ["soft", "hard"]);
    assert!(summary["relative_l2"]["hard"].as_f64().unwrap() < 1e-3);
    assert!(summary["interface_l2"]["soft|hard"].as_f64().unwrap() < 1e-3);
}

#[test]
fn a_problem_without_a_net_is_solved_on_cells_to_its_tolerance_with_its_outputs() {
    let desk = Desk::new();
    desk.write("sag.yaml", SAG);
    let summary = json(&desk.run("solve sag.yaml --tolerance 1e-9 --out run --json").success());
    assert!(summary["estimated_error"]["u"].as_f64().unwrap() <= 1e-9, "{summary}");
    let [value, error] = ["value", "error"].map(|key| summary["outputs"]["middle"][key].as_f64().unwrap());
    assert!((value - 1.0).abs() <= error && error < 1e-7, "{summary}");
    assert!((summary["balances"][0]["outflow"].as_f64().unwrap() - std::f64::consts::TAU).abs() < 1e-6, "{summary}");
    assert_eq!(json(&desk.run("resume run --json").success())["outputs"], summary["outputs"]);

    let phrases = ["middle = ", "estimated relative L2 error:", "balance of equation 1: outflow 6.2832e0"];
    assert_mentions(stdout(&desk.run("solve sag.yaml").success()), &phrases);

    let table = json(&desk.run("sweep sag.yaml --vary parameters.a=2,3 --seeds 1 --json").success());
    assert_eq!(
        keys(&table["rows"][1]["mean"]),
        ["output middle", "output_error middle", "estimated_error u", "seconds"]
    );
    assert!((table["rows"][1]["mean"]["output middle"].as_f64().unwrap() - 3.0).abs() < 1e-4, "{table}");
}

#[test]
fn without_a_reference_there_are_no_errors_to_report() {
    let summary = json(&Desk::new().run("solve rod.yaml --set reference=null --json").success());
    assert_eq!(keys(&summary).last(), Some(&"run"));
}

#[test]
fn an_untrusted_run_is_saved_and_has_status_3() {
    let desk = Desk::new();
    let outcome = desk.command("solve rod.yaml --out run --set").arg(ONE_STEP_OF_ADAM).assert().code(3);
    assert_mentions(
        stdout(&outcome),
        &["verdict: untrusted", "the estimated error of u is", "largest near x = ", "run: run"],
    );
    desk.command("eval run --points -").write_stdin("x\n1\n").assert().success();
}

#[test]
fn a_time_limit_ends_training() {
    let outcome = Desk::new().run("solve rod.yaml --time-limit 1e-9 --json").code(3);
    assert_eq!(json(&outcome)["stop_reason"], "time-limit");
}

#[test]
fn faults_in_the_problem_are_shown_where_they_are() {
    let desk = Desk::new();
    desk.write("key.yaml", ROD.replace("boundary:", "boundry:"));
    assert_refused(desk.run("solve key.yaml"), &["key.yaml:8:", "boundry", "did you mean `boundary`?"]);
    desk.write("formula.yaml", ROD.replace("k*grad(u)", "k*grad(w)"));
    assert_refused(desk.run("solve formula.yaml"), &["formula.yaml:7:", "unknown name `w`"]);
    assert_refused(desk.run("solve rod.yaml --set net.hiden=[4]"), &["--set", "did you mean `hidden`?"]);
    assert_refused(desk.run("solve absent.yaml"), &["no file or built-in problem `absent.yaml`"]);
    assert!(!desk.path("runs").exists());
}

#[test]
fn bad_options_are_refused() {
    let desk = Desk::new();
    for limit in ["0", "-1", "nan", "inf", "5m"] {
        assert_refused(desk.run(&format!("solve rod.yaml --time-limit {limit}")), &["a positive number of seconds"]);
    }
    assert_refused(desk.run("solve rod.yaml --seed many"), &["--seed"]);
}
