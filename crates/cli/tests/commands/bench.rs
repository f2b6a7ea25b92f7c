use crate::{Desk, assert_refused, json, keys};

#[test]
fn json_describes_the_phase_asked_for() {
    let desk = Desk::new();
    let phases = "training.phases=[{optimizer: adam}, {optimizer: gauss-newton}]";
    let timing = json(&desk.command("bench rod.yaml --phase 0 --steps 23 --json --set").arg(phases).assert().success());
    assert_eq!(keys(&timing), ["ms_per_step", "parameters", "steps", "gflop_per_step", "peak_memory_mb"]);
    assert_eq!((timing["steps"].as_u64(), timing["parameters"].as_u64()), (Some(23), Some(50)));
    assert!(timing["ms_per_step"].is_f64());
    assert_eq!(timing["peak_memory_mb"].is_f64(), cfg!(target_os = "linux"));
    assert_eq!(desk.list("."), ["rod.yaml"]);
}

#[test]
fn forming_the_grid_takes_more_operations() {
    let operations = |option: &str| {
        let outcome = Desk::new().run(&format!("bench paper/poisson3d --engine native --steps 1 --json {option}"));
        json(&outcome.success())["gflop_per_step"].as_f64().unwrap()
    };
    assert!(operations("--no-grid-free") > operations(""));
}

#[test]
fn bad_options_are_refused() {
    let desk = Desk::new();
    assert_refused(desk.run("bench rod.yaml --phase 1"), &["no phase 1", "count from 0"]);
    assert_refused(desk.run("bench rod.yaml --steps 0"), &["--steps"]);
}
