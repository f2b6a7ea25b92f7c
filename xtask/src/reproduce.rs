//! `cargo xtask reproduce`: builds and runs `seamline-reproduce`, with libtorch if it is to train on a GPU.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::libtorch::{self, Device};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// The arguments of seamline-reproduce, `--help` among them.
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(shell: &Shell, Args { arguments }: Args) -> Result<()> {
    let words = Vec::from_iter(arguments.iter().flat_map(|argument| argument.split('=')));
    let on_cuda = words.windows(2).any(|pair| pair == ["--device", "cuda"]);
    if on_cuda {
        libtorch::provide(shell, Device::Cuda)?;
    }
    let features = on_cuda.then_some("--features=torch");
    Ok(cmd!(shell, "cargo run --release --package seamline-reproduce {features...} -- {arguments...}").run()?)
}
