use std::fs;
use std::path::Path;

use crate::{Desk, ROD, assert_refused, json};

const WEIGHTS: &str = "run/weights.safetensors";

#[test]
fn default_folders_are_numbered() {
    let desk = Desk::new();
    for name in ["rod", "rod-2"] {
        let summary = json(&desk.run("solve rod.yaml --json").success());
        assert_eq!(Path::new(summary["run"].as_str().unwrap()), Path::new("runs").join(name));
    }
    assert_eq!(
        desk.list("runs/rod-2"),
        ["history.csv", "problem.yaml", "report-figures", "report.html", "run.json", "weights.safetensors"]
    );
}

#[test]
fn a_name_stays_inside_runs() {
    let desk = Desk::new();
    for name in ["../up/out", "..", &"é".repeat(100)] {
        desk.run(&format!("solve rod.yaml --set name={name}")).success();
    }
    assert_eq!(desk.list("."), ["rod.yaml", "runs"]);
    assert_eq!(desk.list("runs"), ["run", "up-out", &"é".repeat(60)]);
}

#[test]
fn only_force_replaces_a_run_and_it_spares_other_files() {
    let desk = Desk::solved();
    desk.write("run/notes.txt", "mine");
    let before = desk.read(WEIGHTS);
    assert_refused(desk.run("solve rod.yaml --out run --seed 1"), &["`run` already holds", "--force"]);
    assert_eq!(desk.read(WEIGHTS), before);
    desk.run("solve rod.yaml --out run --seed 1 --force").success();
    assert_ne!(desk.read(WEIGHTS), before);
    assert_eq!(desk.read("run/notes.txt"), b"mine");
}

#[test]
fn force_never_replaces_the_users_problem_file() {
    let desk = Desk::solved();
    desk.write("problem.yaml", ROD);
    desk.write("run/problem.yaml", ROD);
    desk.write("child.yaml", "extends: run/problem.yaml");
    for arguments in
        ["problem.yaml --out .", "rod.yaml --out .", "./run/problem.yaml --out run", "child.yaml --out run"]
    {
        assert_refused(desk.run(&format!("solve {arguments} --force")), &["would replace your problem file"]);
    }
    assert_eq!([desk.read("problem.yaml"), desk.read("run/problem.yaml")], [ROD.as_bytes(); 2]);
}

/// Too narrow a gap for the reader's own samples to find, but not for this many points.
fn rod_with_a_gap() -> String {
    ROD.replace("= 0", "= sqrt(abs(x - 0.123) - 1e-4)").replace("interior: 64", "interior: 50000")
}

#[test]
fn a_forced_run_that_is_refused_leaves_the_old_one_whole() {
    let desk = Desk::solved();
    let contents = || {
        ["problem.yaml", "run.json", "weights.safetensors", "report.html"].map(|name| desk.read(&format!("run/{name}")))
    };
    let (names, before) = (desk.list("run"), contents());
    desk.write("gap.yaml", rod_with_a_gap());
    assert_refused(desk.run("solve gap.yaml --out run --force"), &["not finite"]);
    let too_large = "--set net.hidden=[1000,1000] --set training.phases.0.optimizer=ssbroyden";
    assert_refused(desk.run(&format!("solve rod.yaml --out run --force {too_large}")), &["memory"]);
    assert!(desk.list("run") == names && contents() == before);
}

#[test]
fn force_replaces_no_file_that_is_the_users_or_that_the_problem_reads() {
    let desk = Desk::solved();
    let readings = "x,u\n0.5,0.5\n";
    desk.write("history.csv", readings);
    assert_refused(desk.run("solve rod.yaml --out . --force"), &["history.csv", "not from an earlier run"]);

    desk.write("run/history.csv", readings);
    let solve = "solve rod.yaml --out run --force --set data.file=run/history.csv";
    assert_refused(desk.run(solve), &["history.csv", "the problem reads"]);
    assert_eq!([desk.read("history.csv"), desk.read("run/history.csv")], [readings.as_bytes(); 2]);

    fs::create_dir_all(desk.path("other/files")).unwrap();
    desk.write("other/files/0-history.csv", "mine");
    let solve = "solve rod.yaml --out other --force --set data.file=history.csv";
    assert_refused(desk.run(solve), &["0-history.csv", "not from an earlier run"]);
}

#[test]
fn a_folder_that_cannot_take_a_run_is_refused() {
    let desk = Desk::new();
    assert_refused(desk.run("solve rod.yaml --out rod.yaml"), &["cannot use `rod.yaml` as a run folder"]);
    fs::create_dir_all(desk.path("run/history.csv")).unwrap();
    assert_refused(desk.run("solve rod.yaml --out run --force"), &["`history.csv`", "is a folder"]);
}

#[test]
fn a_problem_that_training_refuses_leaves_no_folder() {
    let desk = Desk::new();
    desk.write("rod.yaml", rod_with_a_gap());
    fs::create_dir(desk.path("kept")).unwrap();
    for out in ["", "--out kept", "--out kept/new/run"] {
        assert_refused(desk.run(&format!("solve rod.yaml {out}")), &["a formula is not finite at"]);
    }
    assert_eq!(desk.list("."), ["kept", "rod.yaml"]);
    assert!(desk.list("kept").is_empty());
}

#[test]
fn a_damaged_run_is_refused_by_the_file_at_fault() {
    let desk = Desk::solved();
    let eval = || desk.command("eval run --points -").write_stdin("x\n1\n").assert();
    for name in seamline_trainer::Run::FILES {
        let path = format!("run/{name}");
        let whole = desk.read(&path);
        desk.write(&path, [&whole[..whole.len() / 2], b"\n{{"].concat());
        assert_refused(eval(), &[name]);
        fs::remove_file(desk.path(&path)).unwrap();
        assert_refused(eval(), &[name]);
        desk.write(&path, whole);
    }
    eval().success();
}

#[test]
fn a_run_from_a_later_release_is_refused() {
    let desk = Desk::solved();
    desk.write("run/run.json", r#"{"format": 4}"#);
    assert_refused(desk.run("eval run --points -"), &["run.json", "format 4", "reads up to 3"]);
}
