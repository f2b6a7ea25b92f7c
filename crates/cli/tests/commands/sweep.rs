use serde_json::{Value, json};

use crate::{Desk, assert_mentions, assert_refused, json, keys, stderr, stdout};

const PLAN: &str = "\
problem: ../rod.yaml
seeds: [1, 2]
set: {training.phases.0.steps: 2}
rows:
  - {label: short}
  - {label: long, set: {training.phases.0.steps: 5}}
vary:
  net.hidden: [[4], [3, 3]]
";

fn column<'a>(items: &'a Value, key: &str) -> Vec<&'a Value> {
    items.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn a_row_is_the_mean_and_deviation_of_what_solve_gives() {
    let desk = Desk::new();
    let table = json(&desk.run("sweep rod.yaml --vary training.phases.0.steps=1,3 --seeds 1,2 --json").success());
    assert_eq!(column(&table["rows"], "label"), ["training.phases.0.steps=1", "training.phases.0.steps=3"]);

    let solve = |seed| json(&desk.run(&format!("solve rod.yaml --set training.phases.0.steps=3 --seed {seed} --json")));
    let [one, two] = [1, 2].map(|seed| solve(seed)["relative_l2"]["soft"].as_f64().unwrap());
    let row = &table["rows"][1];
    assert_eq!(
        keys(&row["mean"]),
        ["relative_l2 soft", "relative_l2 hard", "interface_l2 soft|hard", "estimated_error u", "loss", "seconds"]
    );
    assert_eq!(row["mean"]["relative_l2 soft"], (one + two) / 2.0);
    let deviation = row["deviation"]["relative_l2 soft"].as_f64().unwrap();
    assert!((deviation * 2f64.sqrt() / (one - two).abs() - 1.0).abs() < 1e-9);
    assert!(desk.path(row["runs"][0]["run"].as_str().unwrap()).join("run.json").exists());
}

#[test]
fn only_new_and_damaged_runs_are_trained() {
    let desk = Desk::new();
    let first = desk.run("sweep rod.yaml --seeds 1,2 --json").success();
    assert_mentions(stderr(&first), &["to train: 2; already finished: 0"]);
    desk.write(&format!("{}/run.json", json(&first)["rows"][0]["runs"][0]["run"].as_str().unwrap()), "{");

    // The file has 64 points already, so this row is the last sweep's.
    let second = desk.run("sweep rod.yaml --seeds 1,2,3 --vary sampling.interior=64").success();
    assert_mentions(stderr(&second), &["to train: 2; already finished: 1"]);
    assert_mentions(stdout(&second), &["| sampling.interior=64 |    3 |", " ± ", "runs: runs/sweep/"]);
}

#[test]
fn a_file_gives_labelled_rows_and_the_command_line_adds_to_it() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("plans")).unwrap();
    desk.write("plans/plan.yaml", PLAN);
    let rows = &json(&desk.run("sweep --file plans/plan.yaml --json").success())["rows"];
    let labels =
        ["short, net.hidden=[4]", "short, net.hidden=[3, 3]", "long, net.hidden=[4]", "long, net.hidden=[3, 3]"];
    assert_eq!(column(rows, "label"), labels);
    assert_eq!(column(&rows[0]["runs"], "steps"), [2, 2]);
    assert_eq!(column(&rows[3]["runs"], "steps"), [5, 5]);

    let outcome = desk.run("sweep --file plans/plan.yaml --seeds 2 --set reference=null --csv --quiet").success();
    let lines = Vec::from_iter(stdout(&outcome).lines());
    assert_eq!(
        lines[0],
        "row,runs,converged,mean estimated_error u,deviation estimated_error u,mean loss,deviation loss,mean seconds,deviation seconds"
    );
    assert!(lines[1].starts_with("\"short, net.hidden=[4]\",1,") && lines[1].ends_with(','));
    assert_eq!((lines.len(), stderr(&outcome)), (5, ""));
}

#[test]
fn shards_divide_the_runs_and_a_merge_names_those_that_are_missing() {
    let desk = Desk::new();
    let sweep = |rest: &str| desk.run(&format!("sweep rod.yaml --vary training.phases.0.steps=1,2 --seeds 1,2 {rest}"));
    let losses = |table: &Value| Vec::from_iter(column(&table["rows"], "mean").iter().map(|mean| mean["loss"].clone()));
    assert_mentions(stderr(&sweep("--shard 1/3 --out shared").success()), &["to train: 2; already finished: 0"]);
    assert_mentions(stdout(&sweep("--shard 3/3 --out shared").success()), &["missing seeds"]);
    assert_mentions(stderr(&sweep("--shard 9/9 --out shared").success()), &["to train: 0"]);

    let early = sweep("--merge --out shared --json").code(1);
    assert_eq!(column(&json(&early)["rows"], "missing_seeds"), [&json!([2]), &json!([])]);
    assert_mentions(stderr(&early), &[": 1; the first is training.phases.0.steps=1, seed 2"]);
    let csv = sweep("--merge --out shared --csv").code(1);
    let last_cells = stdout(&csv).lines().filter_map(|line| line.rsplit(',').next());
    assert_eq!(Vec::from_iter(last_cells), ["missing seeds", "2", ""]);

    let apart = json(&sweep("--shard 2/3 --out apart --json").success());
    let run = apart["rows"][0]["runs"][0]["run"].as_str().unwrap();
    std::fs::rename(desk.path(run), desk.path(&run.replacen("apart", "shared", 1))).unwrap();
    let merged = json(&sweep("--merge --out shared --json").success());
    assert_eq!(losses(&merged), losses(&json(&sweep("--json").success())));
}

#[test]
fn a_failed_run_leaves_the_others_in_the_table() {
    let phases = "training.phases=[{optimizer: bfgs, steps: 1}]";
    let desk = Desk::new();
    let outcome = desk.command("sweep rod.yaml --vary net.hidden=[4],[2048,2048] --json --set").arg(phases).assert();
    let runs =
        Vec::from_iter(column(&json(&outcome)["rows"], "runs").iter().map(|runs| runs.as_array().unwrap().len()));
    assert_eq!(runs, [1, 0]);
    assert_mentions(stderr(&outcome.code(2)), &["failed runs: 1", "`net.hidden=[2048, 2048]`, seed 12"]);
}

#[test]
fn a_faulty_plan_is_refused_before_any_training() {
    let desk = Desk::new();
    assert_refused(desk.run("sweep"), &["PROBLEM", "--file"]);
    assert_refused(desk.run("sweep rod.yaml --vary net.hidden"), &["key.path=first,second"]);
    assert_refused(desk.run("sweep rod.yaml --vary net.hidden="), &["at least one value"]);
    assert_refused(desk.run("sweep rod.yaml --vary net.hidden=4,0"), &["the row `net.hidden=0`"]);
    assert_refused(desk.run("sweep rod.yaml --vary net.hidden=4,4"), &["`net.hidden=4` twice"]);
    assert_refused(desk.run("sweep rod.yaml --seeds 1,1"), &["1 twice"]);
    for shard in ["0/2", "3/2", "1/0", "2", "a/b"] {
        assert_refused(desk.run(&format!("sweep rod.yaml --shard {shard}")), &["I from 1 to N"]);
    }
    assert_refused(desk.run("sweep rod.yaml --out rod.yaml"), &["cannot keep runs in"]);
    assert_refused(desk.run(&format!("sweep rod.yaml {}", "--vary a=1,2,3,4 ".repeat(30))), &["at most 10000 runs"]);
    for (text, complaint) in [
        ("problem: rod.yaml\nrow: []", "unknown field `row`"),
        ("problem: rod.yaml\nrows: []", "at least one row"),
        ("problem: rod.yaml\nvary: {net.hidden: 4}", "a list of values for `net.hidden`"),
        ("problem: rod.yaml\nset: {net.hidden: 4, net.hidden: 5}", "duplicate"),
        ("problem: missing.yaml", "no file or built-in"),
    ] {
        desk.write("plan.yaml", text);
        assert_refused(desk.run("sweep --file plan.yaml"), &[complaint]);
    }
    assert_eq!(desk.list("."), ["plan.yaml", "rod.yaml"]);
}

#[test]
fn a_label_stays_text_in_a_spreadsheet() {
    let desk = Desk::new();
    desk.write("plan.yaml", "problem: rod.yaml\nrows: [{label: '=1+1'}]");
    assert_mentions(stdout(&desk.run("sweep --file plan.yaml --csv --quiet").success()), &["\n'=1+1,"]);
}
