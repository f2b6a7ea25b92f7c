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
    assert_refused(desk.run("solve rod.yaml --device gpu"), &["cuda:INDEX"]);
    assert_refused(desk.run("zoo --threads 0"), &["--threads"]);
    assert_refused(desk.run("zoo --threads 50000"), &["--threads"]);
}

#[test]
#[cfg(feature = "torch")]
fn the_torch_engine_solves() {
    for option in ["--engine torch", "--device stand-in"] {
        let summary = crate::json(&Desk::new().run(&format!("solve rod.yaml {option} --json")).success());
        assert!(summary["relative_l2"]["hard"].as_f64().unwrap() < 1e-3, "{option}");
    }
}

#[test]
#[cfg(feature = "torch")]
fn training_on_a_gpu_that_is_not_there_is_refused_before_anything_is_written() {
    let desk = Desk::new();
    let run = |line: &str| desk.command(line).env("CUDA_VISIBLE_DEVICES", "").assert();
    for line in ["solve rod.yaml --device cuda", "sweep rod.yaml --device cuda", "bench rod.yaml --device cuda:1"] {
        assert_refused(run(line), &["no CUDA device"]);
    }
    crate::assert_mentions(crate::stderr(&run("sweep rod.yaml --device cuda --merge").code(1)), &["runs missing"]);
    assert_eq!(desk.list("."), ["rod.yaml"]);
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

#[test]
#[cfg(not(feature = "mpi"))]
fn a_build_without_mpi_refuses_to_be_one_of_several_ranks() {
    let desk = Desk::new();
    assert_refused(desk.command("solve rod.yaml").env("OMPI_COMM_WORLD_SIZE", "4").assert(), &["4 ranks", "`mpi`"]);
    assert_eq!(desk.list("."), ["rod.yaml"]);
}

#[test]
fn tasks_that_srun_starts_without_mpi_say_that_they_work_alone() {
    let warns = |variables: &[(&str, &str)]| {
        let outcome = Desk::new().command("solve rod.yaml").envs(variables.iter().copied()).assert().success();
        crate::stderr(&outcome).contains("`srun` started 4 tasks without MPI")
    };
    assert!(warns(&[("SLURM_NTASKS", "4"), ("SLURM_STEP_NUM_TASKS", "4")]));
    // A batch script, and `mpirun -n 1` in a job of four nodes.
    assert!(!warns(&[("SLURM_NTASKS", "4")]));
    assert!(!warns(&[("SLURM_STEP_NUM_TASKS", "4"), ("OMPI_COMM_WORLD_SIZE", "1")]));
}

/// The inverse Hessian takes 1.2 GB, which the machine has and the process may not use.
#[test]
#[cfg(all(target_os = "linux", not(feature = "torch")))]
fn a_matrix_that_exceeds_a_resource_limit_is_refused() {
    let desk = Desk::new();
    let settings = "--set 'net={kind: dense, hidden: [128, 128]}' \
        --set 'training={phases: [{optimizer: ssbroyden, steps: 1}]}'";
    for limit in ["-v", "-d"] {
        let script = format!(r#"ulimit {limit} 1000000; exec "$0" solve rod.yaml --threads 1 {settings}"#);
        let mut shell = assert_cmd::Command::new("sh");
        shell.current_dir(desk.path(".")).args(["-c", &script, env!("CARGO_BIN_EXE_seamline")]);
        assert_refused(shell.assert(), &["inverse Hessian"]);
    }
}
