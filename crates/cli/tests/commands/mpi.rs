//! Jobs that Open MPI's `mpirun` starts on this machine.

use std::process::{Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;

use crate::{Desk, assert_mentions, json, stderr};

/// The trainer's own test problem for ranks, with larger networks and three phases.
const PLATE: &str = "\
extends: base.yaml
net: {hidden: [12]}
sampling: {interior: 64, boundary: 16, interface: 16}
training:
  phases: [{optimizer: adam, steps: 20}, {optimizer: lbfgs, steps: 5}, {optimizer: gauss-newton, steps: 45}]
";

/// Shared memory and the loopback interface alone, as any user and on any number of cores.
const SETTINGS: [(&str, &str); 6] = [
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("OMPI_MCA_plm", "isolated"),
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
];

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("base.yaml", include_str!("../../../trainer/tests/solver/plate.yaml"));
    desk.write("plate.yaml", PLATE);
    desk
}

/// Each rank leaves its process id in `pid.RANK`. A job that hangs is ended, with another status than any expected.
fn mpirun(desk: &Desk, ranks: usize, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.current_dir(&desk.0).envs(SETTINGS).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.args(format!("--allow-run-as-root --oversubscribe --bind-to none --timeout 240 -n {ranks}").split(' '));
    let script = format!(r#"RANK=$OMPI_COMM_WORLD_RANK; echo $$ > pid.$RANK; exec "$0" {arguments} --engine native"#);
    command.args(["sh", "-c", &script, env!("CARGO_BIN_EXE_seamline")]);
    command
}

/// The loss in each of a run's records.
fn losses(desk: &Desk, run: &str) -> Vec<f64> {
    let records = seamline_trainer::Run::open(&desk.path(run)).unwrap().solution.history.records;
    records.iter().map(|record| record.losses.iter().sum()).collect()
}

#[track_caller]
fn assert_accurate(output: Output) {
    let summary = json(&output.assert().success());
    let errors = summary["relative_l2"].as_object().unwrap();
    assert!(errors.len() == 36 && errors.values().all(|error| error.as_f64().unwrap() < 1e-3), "{summary}");
}

#[test]
fn one_two_and_four_ranks_agree_to_rounding_at_first_and_are_all_accurate() {
    let desk = desk();
    let [one, two, four] = [1, 2, 4].map(|ranks| {
        assert_accurate(mpirun(&desk, ranks, &format!("solve plate.yaml --json --out {ranks}")).output().unwrap());
        losses(&desk, &ranks.to_string())
    });
    // The first three records end Adam, L-BFGS and five steps of Gauss-Newton.
    for other in [two, four] {
        assert!((0..3).all(|record| (other[record] / one[record] - 1.0).abs() < 1e-9), "{one:?} and {other:?}");
    }
}

#[test]
fn cells_give_the_same_bits_on_several_ranks() {
    let desk = desk();
    for ranks in [1, 3] {
        let arguments = format!("solve base.yaml --set net=null --json --out {ranks}");
        assert_accurate(mpirun(&desk, ranks, &arguments).output().unwrap());
    }
    assert!(desk.read("1/weights.safetensors") == desk.read("3/weights.safetensors"));
}

#[test]
fn a_killed_rank_ends_the_job_and_its_checkpoint_resumes_on_other_ranks() {
    let (desk, endless) = (desk(), "--set training.phases.0.steps=1000000000");
    let mut job = mpirun(&desk, 2, &format!("solve plate.yaml --out run {endless}")).spawn().unwrap();
    // The first checkpoint has no parameters.
    let size = || desk.path("run/checkpoint.safetensors").metadata().map_or(0, |file| file.len());
    while size() < 30_000 {
        assert!(job.try_wait().unwrap().is_none(), "the job ended by itself");
        sleep(Duration::from_millis(50));
    }
    Command::new("sh").args(["-c", "kill -KILL $(cat pid.1)"]).current_dir(&desk.0).assert().success();
    job.wait_with_output().unwrap().assert().code(137).stdout("");

    let resumed = mpirun(&desk, 3, "resume run --time-limit 0.001 --json").output().unwrap().assert();
    let summary = json(&resumed);
    assert!(summary["stop_reason"] == "time-limit" && summary["steps"].as_u64().unwrap() >= 100, "{summary}");
}

#[test]
fn an_error_on_any_rank_ends_all_and_is_told_once() {
    let desk = desk();
    // The leader alone finds its file, and then waits for the other rank.
    desk.write("only-0.yaml", PLATE);
    for (arguments, phrase) in [("solve only-$RANK.yaml", "on rank 1 of 2"), ("solve absent.yaml", "absent.yaml")] {
        let outcome = mpirun(&desk, 2, arguments).output().unwrap().assert().code(2).stdout("");
        assert_mentions(stderr(&outcome), &[phrase]);
        assert_eq!(stderr(&outcome).matches("error:").count(), 1, "{}", stderr(&outcome));
    }
}
