use serde_json::json;

use crate::{Desk, ROD, assert_mentions, assert_refused, json, keys, stdout};

const ONE_STEP_OF_ADAM: &str = "training.phases=[{optimizer: adam, steps: 1}]";

#[test]
fn json_has_the_documented_keys_in_order() {
    let summary = json(&Desk::new().run("solve rod.yaml --seed 5 --json").success());
    let documented = "verdict estimated_error tolerance stop_reason seconds steps ms_per_step parameters seed slabs unknowns standard_errors \
                      doubts notes checks run relative_l2 interface_l2";
    assert_eq!(keys(&summary).join(" "), documented);
    // Two networks, each of 2 * 8 parameters and then 8 + 1.
    assert_eq!(summary["parameters"], 50);
    assert_eq!((&summary["verdict"], &summary["seed"]), (&json!("converged"), &json!(5)));
    assert_eq!(keys(&summary["relative_l2"]), ["soft", "hard"]);
    assert!(summary["relative_l2"]["hard"].as_f64().unwrap() < 1e-3);
    assert!(summary["interface_l2"]["soft|hard"].as_f64().unwrap() < 1e-3);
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
    assert_mentions(stdout(&outcome), &["verdict: untrusted", "failing checks:", "largest at", "run: run"]);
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
