//! The `seamline` command, run as a user would run it.

mod bench;
mod check;
mod completions;
mod dimensions;
#[cfg(unix)]
mod docs;
mod eval;
mod export;
mod folders;
mod machine;
mod modes;
#[cfg(feature = "mpi")]
mod mpi;
mod ranges;
mod report;
mod resume;
mod solve;
mod sweep;
mod zoo;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;

/// Two materials in series. The solution is `x` and then `1 + (x - 1)/2`, so the flux `k*u_x` is 1 throughout.
const ROD: &str = "\
name: rod
coordinates: [x]
subdomains:
  soft: {shape: {box: {x: [0, 1]}}, parameters: {k: 1, exact: x, only_soft: 1}}
  hard: {shape: {box: {x: [1, 2]}}, parameters: {k: 2, exact: 1 + (x - 1)/2}}
equations:
  - div(k*grad(u)) = 0
boundary:
  - {condition: u = exact}
reference: {exact: {u: exact}}
net: {hidden: [8]}
sampling: {interior: 64}
training:
  phases: [{optimizer: gauss-newton, steps: 40}]
";

/// A scratch working directory that holds `rod.yaml`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("rod.yaml", ROD);
        desk
    }

    /// With the rod solved, in the folder `run`.
    fn solved() -> Self {
        let desk = Self::new();
        desk.run("solve rod.yaml --out run").success();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// `seamline`, with arguments that are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_seamline"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }
}

fn stdout(outcome: &Assert) -> &str {
    str::from_utf8(&outcome.get_output().stdout).unwrap()
}

fn stderr(outcome: &Assert) -> &str {
    str::from_utf8(&outcome.get_output().stderr).unwrap()
}

fn json(outcome: &Assert) -> Value {
    serde_json::from_str(stdout(outcome)).unwrap()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "expected `{phrase}` in:\n{text}");
    }
}

/// Status 2, no result, and a message with all these phrases.
#[track_caller]
fn assert_refused(outcome: Assert, phrases: &[&str]) {
    assert_mentions(stderr(&outcome.code(2).stdout("")), phrases);
}
