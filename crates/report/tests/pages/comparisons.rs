//! Pages that compare runs.

use std::fs;

use seamline_pde_zoo::Source;
use seamline_report::{Document, compare};
use seamline_trainer::Run;

use crate::{HEAT, LINE, ODE, STEADY, cells_after, outline, run, svg, texts};

fn compared(one: Run, other: Run) -> Document {
    compare(&[("one".to_owned(), one), ("other".to_owned(), other)])
}

fn layers([left, right]: [u32; 2]) -> Run {
    let subdomains = format!(
        "coordinates: [x]
subdomains:
  left: {{shape: {{box: {{x: [0, 1]}}}}, parameters: {{k: {left}}}}}
  right: {{shape: {{box: {{x: [1, 2]}}}}, parameters: {{k: {right}}}}}"
    );
    run(&[&subdomains, "equations: [div(k*grad(u)) = 1]\nboundary: [{condition: u = 0}]"])
}

#[test]
fn swapped_materials_are_listed_by_the_paths_that_set_takes() {
    let document = compared(layers([1, 400]), layers([400, 1]));
    let expected = ["1", "400", "subdomains.right.parameters.k", "400", "1"];
    assert_eq!(cells_after(&document, "subdomains.left.parameters.k", 5), expected);
    assert!(compared(layers([1, 400]), layers([1, 400])).to_html().contains("has the same problem"));
}

#[test]
fn a_data_file_is_compared_by_its_contents() {
    let template = run(&[LINE, STEADY]);
    let with_data = |rows: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("seen.csv"), format!("x,u\n0.2,1\n{rows}")).unwrap();
        let text = format!("{}\ndata: {{file: seen.csv}}", template.problem.text);
        Run { problem: Source::from_text("test", &text, folder.path()).load().unwrap(), ..template.clone() }
    };
    let document = compared(with_data("0.5,2\n"), with_data("0.5,3\n"));
    assert_eq!(cells_after(&document, "data.file", 2), ["seen.csv, line 3: 0.5,2", "seen.csv, line 3: 0.5,3"]);
    assert!(!document.to_html().contains("has the same problem"));
}

#[test]
fn each_run_is_drawn_in_its_own_geometry_and_times() {
    let plate = |width: u32, end: &str| {
        let domain = format!("coordinates: [x, y]\ndomain: {{box: {{x: [0, {width}], y: [0, 10]}}}}");
        run(&[&domain, &HEAT.replace("[0, 1]", &format!("[0, {end}]"))])
    };
    let document = compared(plate(10, "1"), plate(40, "7"));
    let last = document.figures().iter().rfind(|(name, _)| name.starts_with("field-0-")).unwrap();
    let labels = texts(&svg(&document, &last.0), "text");
    for expected in ["u: one at t = 1", "u: other at t = 7", "40"] {
        assert!(labels.contains(&expected.to_owned()), "{expected}: {labels:?}");
    }
}

#[test]
fn only_runs_of_the_same_variables_share_a_figure() {
    assert_eq!(outline(&compared(run(&[LINE, STEADY]), run(&[ODE]))), "field-0 field-1 training");
    assert_eq!(outline(&compared(run(&[ODE]), run(&[ODE]))), "field-0 training");
}
