//! The project tasks.
mod cache;
mod libtorch;
use anyhow::{Context, Result};
use clap::Parser;
use xshell::{Cmd, Shell};
#[derive(Parser)]
enum Task { Torch(libtorch::Args) }
fn main() -> Result<()> { let Task::Torch(a) = Task::parse(); libtorch::run(&Shell::new()?, a) }
fn require(probe: Cmd, package: &str) -> Result<()> {
    let text = probe.to_string();
    probe.quiet().ignore_stdout().run().with_context(|| format!("`{text}` failed: on Debian or Ubuntu, install {package}"))
}
