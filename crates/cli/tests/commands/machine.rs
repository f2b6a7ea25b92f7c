use crate::{Desk, assert_refused};

#[test]
fn the_number_of_threads_changes_no_bit_of_the_weights() {
    for problem in ["paper/helmholtz2d", "paper/sine-gordon3d"] {
        let desk = Desk::new();
        let solve = format!("solve {problem} --engine native --set training.phases.0.steps=5");
        desk.run(&format!("--threads 1 {solve} --out one")).code(3);
        desk.run(&format!("{solve} --out two --threads 2")).code(3);
        assert!(desk.read("one/weights.safetensors") == desk.read("two/weights.safetensors"), "{problem}");
    }
}

#[test]
fn impossible_machines_are_refused() {
    let desk = Desk::new();
    assert_refused(desk.run("--engine native solve rod.yaml --device cuda"), &["native engine runs on the CPU"]);
    assert_refused(desk.run("zoo --threads 0"), &["--threads"]);
    assert_refused(desk.run("zoo --threads 50000"), &["--threads"]);
}

#[test]
#[cfg(feature = "torch")]
fn the_torch_engine_solves() {
    let summary = crate::json(&Desk::new().run("solve rod.yaml --engine torch --json").success());
    assert!(summary["relative_l2"]["hard"].as_f64().unwrap() < 1e-3);
}

#[test]
#[cfg(not(feature = "torch"))]
fn a_build_without_torch_does_not_fall_back() {
    let desk = Desk::new();
    for option in ["--engine torch", "--device cuda"] {
        assert_refused(desk.run(&format!("solve rod.yaml {option}")), &["the feature `torch`"]);
    }
    assert_eq!(desk.list("."), ["rod.yaml"]);
}
