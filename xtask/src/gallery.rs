//! `cargo xtask gallery`: solves each built-in problem briefly, and writes the page that shows them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use xshell::{Shell, cmd};

use crate::{results, workspace};

const PAGE: &str = "docs/gallery.md";

/// How long a problem is solved for: briefly, and if that is untrusted, until it is accurate enough for a picture.
const LIMITS: [&str; 2] = ["--time-limit=3", "--tolerance=1e-2"];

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
        solve(shell, &seamline, name, &run)?;
        let picture = format!("figures/gallery/{name}.svg");
        shell.write_file(format!("docs/{picture}"), shell.read_file(run.join("report-figures/fields.svg"))?)?;
        let (summary, file) = (summary.trim(), format!("../crates/pde_zoo/builtins/{name}.yaml"));
        text += &format!("## {name}\n\n{summary}. [Its file]({file}).\n\n![The fields of {name}]({picture})\n\n");
    }
    results::publish(PAGE, "gallery", text.trim_end_matches('\n'))
}

/// The picture of an untrusted run could be wrong, so that is an error.
fn solve(shell: &Shell, seamline: &Path, name: &str, run: &Path) -> Result<()> {
    for limit in LIMITS {
        let solve = cmd!(shell, "{seamline} solve {name} --out {run} --force --quiet --set=reference=null {limit}");
        let output = solve.ignore_status().output()?;
        ensure!(matches!(output.status.code(), Some(0 | 3)), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        if output.status.success() {
            return Ok(());
        }
    }
    bail!("{name} is untrusted")
}
