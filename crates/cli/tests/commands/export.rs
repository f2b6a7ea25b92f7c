use crate::{Desk, assert_refused, stdout};

#[test]
fn the_table_has_what_eval_gives() {
    let desk = Desk::solved();
    desk.run("export run --out rod.csv --cells 8 --expr -k*u_x").success().stdout("rod.csv\n");
    let table = String::from_utf8(desk.read("rod.csv")).unwrap();
    let evaluated = desk.run("eval run --points rod.csv --expr -k*u_x").success();
    let (values, subdomains): (Vec<_>, Vec<_>) = table.lines().map(|line| line.rsplit_once(',').unwrap()).unzip();
    assert_eq!(values, Vec::from_iter(stdout(&evaluated).lines()));
    assert_eq!(subdomains.join(" "), "subdomain 0.0 0.0 0.0 0.0 0.0 1.0 1.0 1.0 1.0");
}

#[test]
fn a_file_is_replaced_only_by_force() {
    let desk = Desk::solved();
    desk.write("run/solution.vtu", "mine");
    assert_refused(desk.run("export run"), &["solution.vtu` exists", "--force"]);
    assert_eq!(desk.read("run/solution.vtu"), b"mine");
    desk.run("export run --force").success();
    assert!(desk.read("run/solution.vtu").starts_with(b"<VTKFile"));
}

#[test]
fn a_bad_request_writes_nothing() {
    let desk = Desk::solved();
    for (options, phrase) in [
        ("--out rod.txt", "`--format`"),
        ("--out rod.pvd", "steady"),
        ("--out rod.npz --frames 3", "steady"),
        ("--out rod.npz --expr x", "two columns would be named `x`"),
        ("--out rod.vtu --expr v", "--expr:1:1"),
        ("--out rod.vtu --cells 4000000000", "expected at most 20000000"),
    ] {
        assert_refused(desk.run(&format!("export run {options}")), &[phrase]);
    }
    assert_eq!(desk.list("."), ["rod.yaml", "run"]);
}
