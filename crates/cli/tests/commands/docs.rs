//! The commands and files in the manual.
//!
//! A `yaml` block that starts with a comment such as `# plate.yaml` is saved under that name. Then each line of a `sh`
//! block that calls `seamline` is run, unless it needs the reader's own shell, scheduler or home folder.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Desk;

/// What shows that a command needs a GPU or the checkout.
const ELSEWHERE: [&str; 2] = ["cuda", "benchmarks/"];

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Follows some pages in one folder, and gives what their commands printed.
fn follow(pages: &[&str]) -> String {
    let read = |name| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)).unwrap();
    let (desk, text) = (Desk::new(), String::from_iter(pages.iter().map(read)));
    for block in blocks(&text, "yaml") {
        let name = block.lines().next().and_then(|line| line.strip_prefix("# "));
        name.filter(|name| name.ends_with(".yaml")).into_iter().for_each(|name| desk.write(name, block));
    }
    let program = Path::new(env!("CARGO_BIN_EXE_seamline")).parent().unwrap().to_owned();
    let path = env::join_paths([program].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let is_plain =
        |line: &&str| (line.starts_with("seamline ") || line.starts_with("printf ")) && !line.contains(['$', '~']);
    let mut printed = String::new();
    for line in blocks(&text, "sh")
        .flat_map(str::lines)
        .filter(is_plain)
        .filter(|line| !ELSEWHERE.iter().any(|word| line.contains(word)))
    {
        let output =
            Command::new("sh").args(["-c", line]).current_dir(desk.path(".")).env("PATH", &path).output().unwrap();
        let may_be_untrusted = ["--time-limit", "steps="].iter().any(|cut| line.contains(cut));
        let is_done = output.status.success() || (may_be_untrusted && output.status.code() == Some(3));
        assert!(is_done, "`{line}` ended with {}:\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        printed += &String::from_utf8_lossy(&output.stdout);
    }
    printed
}

/// The last number of the line that follows a CSV header.
fn value_under(printed: &str, header: &str) -> f64 {
    let row = printed.lines().skip_while(|line| *line != header).nth(1).unwrap_or_else(|| panic!("{printed}"));
    row.rsplit(',').next().unwrap().parse().unwrap()
}

#[test]
fn the_readme_works() {
    let printed = follow(&["README.md"]);
    assert!((value_under(&printed, "x,y,T,k*T_y") - 200.0).abs() < 1e-2, "{printed}");
}

#[test]
fn the_tutorial_works() {
    let printed = follow(&["docs/tutorial.md"]);
    assert!((value_under(&printed, "x,T") - 71.84).abs() < 0.05, "{printed}");
    let h: f64 = printed.split_once("h = ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    assert!((h - 25.0).abs() < 0.1, "{printed}");
}

#[test]
fn the_pages_on_modes_and_integrals_work() {
    assert_eq!(follow(&["docs/modes.md", "docs/integrals.md"]).matches("verdict: converged").count(), 2);
}

#[test]
fn the_page_on_ranges_works() {
    assert_eq!(follow(&["docs/ranges.md"]).matches("verdict: confirmed").count(), 2);
}

#[test]
fn the_reference_pages_work() {
    assert!(
        follow(&["docs/cli.md", "docs/reports.md", "docs/cluster.md", "crates/cli/README.md"])
            .contains("verdict: converged")
    );
}
