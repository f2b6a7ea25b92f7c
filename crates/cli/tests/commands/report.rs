use std::fs;

use crate::{Desk, assert_mentions, assert_refused, stderr};

#[test]
fn report_draws_again_what_solve_drew() {
    let desk = Desk::solved();
    let (page, figures) = (desk.read("run/report.html"), desk.list("run/report-figures"));
    desk.write("run/report-figures/stale.svg", desk.read("run/report-figures/fields.svg"));
    desk.run("report run").success();
    assert!(desk.read("run/report.html") == page);
    assert_eq!(desk.list("run/report-figures"), figures);
    assert!(figures.contains(&"fields.svg".to_owned()));

    desk.write("run/report-figures/mine.svg", "<svg/>");
    desk.run("report run").success();
    assert_eq!(desk.read("run/report-figures/mine.svg"), b"<svg/>");
}

#[test]
fn a_page_of_the_users_own_costs_neither_itself_nor_the_run() {
    let desk = Desk::new();
    fs::create_dir(desk.path("run")).unwrap();
    desk.write("run/report.html", "mine");
    assert_mentions(stderr(&desk.run("solve rod.yaml --out run --quiet").success()), &["warning: the run is saved"]);
    assert_refused(desk.run("report run"), &["is not from an earlier report", "--force"]);
    assert_eq!(desk.read("run/report.html"), b"mine");
    desk.run("report run --force").success();
}

#[test]
fn a_page_links_to_its_figures_and_is_not_saved_as_another_format() {
    let desk = Desk::solved();
    desk.run("report run --out a#b.HTML").success();
    assert_mentions(str::from_utf8(&desk.read("a#b.HTML")).unwrap(), &["href=\"a%23b-figures/fields.svg\""]);
    assert!(desk.path("a#b-figures/fields.svg").is_file());
    assert_refused(desk.run("report run --out page.pdf"), &["page.pdf", "should end in .html"]);
    assert!(!desk.path("page.pdf").exists());
}

#[test]
fn runs_are_compared_in_the_working_directory() {
    let desk = Desk::solved();
    desk.run("solve rod.yaml --out wider --set net.hidden=[12]").success();
    desk.run("report run wider").success().stdout("comparison.html\n");
    assert_mentions(
        str::from_utf8(&desk.read("comparison.html")).unwrap(),
        &["<th>wider</th>", "<td>net.hidden.0</td>", "Distance from run"],
    );
    assert_refused(desk.run("report run absent"), &["absent"]);
}
