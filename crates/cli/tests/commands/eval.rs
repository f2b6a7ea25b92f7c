use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use assert_cmd::assert::Assert;

use crate::{Desk, assert_mentions, assert_refused, stderr, stdout};

/// More rows than are read at once.
const MANY: usize = 70_000;

fn eval(desk: &Desk, table: &str, formulas: &[&str]) -> Assert {
    let options = formulas.iter().flat_map(|formula| ["--expr", formula]);
    desk.command("eval run --points -").args(options).write_stdin(table).assert()
}

fn rows(outcome: &Assert) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    stdout(outcome).lines().skip(1).map(numbers).collect()
}

/// Points that hop between the two subdomains, and their table.
fn many_points() -> (Vec<f64>, String) {
    let points = Vec::from_iter((0..MANY).map(|index| index as f64 * 0.618_033_988_749_895 % 2.0));
    let table = format!("x\n{}", String::from_iter(points.iter().map(|x| format!("{x:e}\n"))));
    (points, table)
}

#[test]
fn each_row_has_its_own_subdomains_solution_and_parameters() {
    let (points, table) = many_points();
    let outcome = eval(&Desk::solved(), &table, &["k", "k*u_x"]).success().stderr("");
    assert!(stdout(&outcome).starts_with("x,u,k,k*u_x\n"));
    let rows = rows(&outcome);
    assert_eq!(rows.len(), MANY);
    for (row, x) in rows.iter().zip(points) {
        let (u, k) = if x <= 1.0 { (x, 1.0) } else { (1.0 + (x - 1.0) / 2.0, 2.0) };
        assert_eq!((row[0], row[2]), (x, k));
        assert!((row[1] - u).abs() < 1e-3 && (row[3] - 1.0).abs() < 1e-2, "{row:?}");
    }
}

#[test]
fn coordinates_come_out_in_the_problems_order() {
    let desk = Desk::new();
    desk.run("solve paper/sine-gordon3d --out run --set training.phases.0.steps=1").code(3);
    let outcome = eval(&desk, "Z;note;Y (m);x\n0,25;a;0,5;0,75\n", &["x - 2*z"]).success();
    let row = &rows(&outcome)[0];
    assert_eq!((&row[..3], row[4]), (&[0.75, 0.5, 0.25][..], 0.25));
}

#[test]
fn points_outside_get_empty_cells_and_one_warning() {
    let outcome = eval(&Desk::solved(), "x\n2\n2.5\n0\n-1\n", &["k"]).success();
    let lines = Vec::from_iter(stdout(&outcome).lines());
    assert_eq!((lines.len(), lines[2], lines[4]), (5, "2.5,,", "-1.0,,"));
    assert!(lines[1].ends_with(",2.0") && lines[3].ends_with(",1.0"));
    assert_eq!(stderr(&outcome).lines().count(), 1);
    assert_mentions(stderr(&outcome), &["2 points", "row 3", "outside the domain"]);
}

#[test]
fn headings_are_quoted_and_are_never_spreadsheet_formulas() {
    let outcome = eval(&Desk::solved(), "x\n", &["max(u, 0)", "-k*u_x", "\t+u"]);
    outcome.success().stdout("x,u,\"max(u, 0)\",(-k*u_x),(+u)\n");
}

#[test]
fn a_bad_formula_is_shown_with_its_fault() {
    let desk = Desk::solved();
    assert_refused(eval(&desk, "x\n1\n", &["2*sinn(u)"]), &["--expr:1:3", "sinn", "did you mean `sin`?"]);
    assert_refused(eval(&desk, "x\n1\n", &["only_soft"]), &["`only_soft` in the subdomain `hard`"]);
    assert_refused(eval(&desk, "x\n1\n", &["dn(u)"]), &["only on a boundary"]);
    assert_refused(eval(&desk, "x\n1\n", &[""]), &["--expr"]);
}

#[test]
fn a_bad_table_is_refused_by_row_and_column() {
    let desk = Desk::solved();
    assert_refused(eval(&desk, "x\n1\nfar\n", &[]), &["standard input", "row 3, column `x`", "`far`"]);
    assert_refused(eval(&desk, "y\n1\n", &[]), &["expected a header with the columns `x`, found `y`"]);
    assert_refused(desk.run("eval run --points absent.csv"), &["cannot read absent.csv"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::solved();
    desk.write("points.csv", many_points().1);
    let mut command = Command::new(env!("CARGO_BIN_EXE_seamline"));
    command.current_dir(desk.path(".")).args(["eval", "run", "--points", "points.csv"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let header = BufReader::new(child.stdout.take().unwrap()).lines().next();
    Assert::new(child.wait_with_output().unwrap()).success().stderr("");
    assert_eq!(header.unwrap().unwrap(), "x,u");
}

#[test]
fn integrals_are_rows_of_csv() {
    let desk = Desk::solved();
    let integral = |options: &str| {
        let outcome = desk.run(&format!("eval run --integral {options}")).success();
        let (header, row) = stdout(&outcome).trim().split_once('\n').unwrap();
        assert_eq!(header, "formula,integral,error,measure");
        let numbers = Vec::from_iter(row.split(',').skip(1).map(|cell| cell.parse::<f64>().unwrap()));
        (numbers[0], numbers[2])
    };
    for (options, value, measure) in [
        ("u", 1.75, 2.0),
        ("u --in hard", 1.25, 1.0),
        ("-k*dn(u) --on x==0", 1.0, 1.0),
        ("-k*dn(u) --on boundary", 0.0, 2.0),
        ("-k*dn(u) --on x==1 --in hard", 1.0, 1.0),
    ] {
        let found = integral(options);
        assert!((found.0 - value).abs() < 1e-2 && (found.1 - measure).abs() < 1e-12, "{options}: {found:?}");
    }
}

#[test]
fn a_bad_integral_is_refused_with_its_cause() {
    let desk = Desk::solved();
    for (options, phrase) in [
        ("--integral dn(u)", "--integral:1:1"),
        ("--integral u --on y==0", "--on:1:1"),
        ("--integral u --on wall", "no face `wall`; expected one of `boundary`"),
        ("--integral u --on x==1", "selects no part of the boundary"),
        ("--integral u --in firm", "expected one of `soft`, `hard`"),
        ("--integral u --time 1", "the problem is steady"),
        ("--integral u --points -", "cannot be used with"),
        ("--on boundary", "--integral"),
    ] {
        assert_refused(desk.run(&format!("eval run {options}")), &[phrase]);
    }
}

#[test]
fn points_in_another_unit_need_its_size() {
    let desk = Desk::solved();
    let in_millimetres = |line| desk.command(line).write_stdin("x (mm)\n500\n").assert();
    assert!(stderr(&in_millimetres("eval run --points -").code(2)).contains("--unit 'mm=SIZE'"));
    assert!(stderr(&in_millimetres("eval run --points - --unit mm=1e-3 --unit cm=1e-2").code(2)).contains("`cm`"));
    assert_eq!(rows(&in_millimetres("eval run --points - --unit mm=1e-3").success())[0][0], 0.5);
}
