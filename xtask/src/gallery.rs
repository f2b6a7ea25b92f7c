//! `cargo xtask gallery`: solves each built-in problem briefly, and writes the page that shows them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{results, workspace};

const PAGE: &str = "docs/gallery.md";

/// Enough for a picture.
const SECONDS: &str = "3";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The `seamline` to use [default: a release build].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    let folder = workspace::target(shell)?.join("gallery");
    let seamline = workspace::given_or_built(shell, args.binary.as_deref(), &folder)?;
    let mut text = String::new();
    let listing = cmd!(shell, "{seamline} zoo").read()?;
    // The paper's set-ups are of problems that are there already.
    for (name, summary) in
        listing.lines().filter_map(|line| line.split_once(' ')).filter(|(name, _)| !name.contains('/'))
    {
        let run = folder.join(name);
        let solve = cmd!(shell, "{seamline} solve {name} --out {run} --force --quiet --time-limit {SECONDS}");
        let output = solve.arg("--set=reference=null").ignore_status().output()?;
        ensure!(matches!(output.status.code(), Some(0 | 3)), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        let picture = format!("figures/gallery/{name}.svg");
        shell.write_file(format!("docs/{picture}"), shell.read_file(run.join("report-figures/fields.svg"))?)?;
        let (summary, file) = (summary.trim(), format!("../crates/pde_zoo/builtins/{name}.yaml"));
        text += &format!("## {name}\n\n{summary}. [Its file]({file}).\n\n![The fields of {name}]({picture})\n\n");
    }
    results::publish(PAGE, "gallery", text.trim_end_matches('\n'))
}
