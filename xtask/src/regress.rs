//! `cargo xtask regress`: the gate on the errors, alone. It is a test, so `cargo xtask test` runs it among the others.

use anyhow::Result;
use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace the committed errors by those of this build.
    #[arg(long)]
    bless: bool,
}

pub(crate) fn run(shell: &Shell, Args { bless }: Args) -> Result<()> {
    let test = cmd!(shell, "cargo test --package seamline-reproduce --test regress -- --nocapture");
    Ok(test.envs(bless.then_some(("SEAMLINE_BLESS", "1"))).run()?)
}
