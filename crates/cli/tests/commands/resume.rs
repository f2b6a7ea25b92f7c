use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{Desk, assert_mentions, assert_refused, json, stderr};

const WEIGHTS: &str = "run/weights.safetensors";

/// Far more steps than any test waits for.
const ENDLESS: &str = "training.phases=[{optimizer: adam, steps: 1e9}]";

/// A `solve` into `run` that has begun to train.
fn start(desk: &Desk) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seamline"));
    command.current_dir(desk.path(".")).args(["solve", "rod.yaml", "--out", "run", "--set", ENDLESS]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !desk.path("run/problem.yaml").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it began to train");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

#[test]
fn a_killed_run_is_kept_from_other_writers_and_can_be_resumed() {
    let desk = Desk::new();
    let mut child = start(&desk);
    let outcomes = ["solve rod.yaml --out run --force", "resume run"].map(|arguments| desk.run(arguments));
    child.kill().unwrap();
    child.wait().unwrap();
    for outcome in outcomes {
        assert_refused(outcome, &["another process is writing"]);
    }
    assert_refused(desk.run("solve rod.yaml --out run"), &["seamline resume", "--force"]);
    assert_refused(desk.run("eval run --points rod.yaml"), &["unfinished", "seamline resume"]);
    assert_eq!(json(&desk.run("resume run --time-limit 0.05 --json"))["stop_reason"], "time-limit");
}

#[test]
fn a_forced_run_takes_the_old_report_away_with_the_old_run() {
    let desk = Desk::solved();
    let mut command = Command::new(env!("CARGO_BIN_EXE_seamline"));
    command
        .current_dir(desk.path("."))
        .args(["solve", "rod.yaml", "--out", "run", "--force", "--quiet", "--set", ENDLESS]);
    let mut child = command.spawn().unwrap();
    while desk.path("run/run.json").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before its first checkpoint");
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!desk.path("run/report.html").exists() && !desk.path("run/report-figures").exists());
    assert!(json(&desk.run("resume run --time-limit 1e-9 --json"))["steps"].as_u64().unwrap() > 0);
}

#[test]
fn a_tolerance_outlives_a_time_limit_and_decides_the_verdict() {
    let desk = Desk::new();
    desk.run("solve rod.yaml --out run --tolerance 1e-13 --set training.tolerance=0.5 --time-limit 1e-9").code(3);
    assert_eq!(json(&desk.run("resume run --json").code(3))["tolerance"], 1e-13);
    assert_refused(desk.run("solve rod.yaml --tolerance 0"), &["between 0 and 1"]);
}

#[test]
fn values_from_an_untrusted_run_come_with_a_warning() {
    let desk = Desk::solved();
    desk.run("solve rod.yaml --out poor --set training.phases.0.steps=1").code(3);
    for command in ["eval RUN --integral u", "export RUN"] {
        assert_mentions(stderr(&desk.run(&command.replace("RUN", "poor")).success()), &["poor is untrusted"]);
        desk.run(&command.replace("RUN", "run")).success().stderr("");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_saves_a_model_and_a_checkpoint() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        let child = start(&desk);
        Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(str::from_utf8(&output.stderr).unwrap(), &["interrupted", "seamline resume run"]);
        assert!(desk.path("run/checkpoint.safetensors").exists());
        desk.command("eval run --points -").write_stdin("x\n1\n").assert().success();
    }
}

#[test]
fn a_run_that_was_out_of_time_ends_as_one_left_alone() {
    let (alone, desk) = (Desk::solved(), Desk::new());
    desk.run("solve rod.yaml --out run --time-limit 1e-9").code(3);
    desk.run("resume run").success();
    assert_eq!(desk.read(WEIGHTS), alone.read(WEIGHTS));
    assert_eq!(desk.list("run"), alone.list("run"));
    assert_mentions(stderr(&desk.run("resume run").success()), &["has finished"]);
    assert_refused(desk.run("resume nowhere"), &["`nowhere` holds no run"]);
}

#[test]
fn from_starts_where_an_old_run_ended() {
    let desk = Desk::solved();
    let one_step = "solve rod.yaml --json --set training.phases.0.steps=1";
    assert_eq!(json(&desk.run(one_step))["verdict"], "untrusted");
    assert_eq!(json(&desk.run(&format!("{one_step} --from run")))["verdict"], "converged");
    assert_refused(desk.run("solve poisson2d --from run"), &["cannot start from that run", "coordinates"]);
}
