//! `cargo xtask gpu-check`: builds `seamline-gpu-check`, and runs it here or packs it for another host.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::libtorch::{self, Device};
use crate::{python, workspace};

const PROGRAM: &str = "seamline-gpu-check";
/// What the peer needs beyond JAX. They are pure Python, so a bundle can bring them along.
const PEER_PACKAGES: [&str; 2] = ["optax", "absl-py"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run the CUDA code on libtorch's CPU device, and JAX on the CPU.
    #[arg(long)]
    stand_in: bool,
    /// Time only this workload. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// The steps that each side is timed over.
    #[arg(long, value_name = "N")]
    steps: Option<u32>,
    /// Run nothing, and write target/gpu-check.tar.gz for a host that has PyTorch 2.11 and JAX.
    #[arg(long, conflicts_with_all = ["stand_in", "only", "steps"])]
    bundle: bool,
    /// Use a debug build, which is quicker to make and slower to run.
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(shell: &Shell, Args { stand_in, only, steps, bundle, debug }: Args) -> Result<()> {
    // A program built against the CPU's libtorch finds CUDA when it runs beside a full PyTorch.
    let device = if stand_in || bundle { Device::Cpu } else { Device::Cuda };
    if device == Device::Cuda {
        let has_gpu = cmd!(shell, "nvidia-smi --list-gpus").quiet().run().is_ok();
        ensure!(
            has_gpu,
            "`nvidia-smi` finds no GPU: use --stand-in to check without one, or --bundle for another host"
        );
    }
    libtorch::provide(shell, device)?;
    let (profile, folder) = if debug { ("dev", "debug") } else { ("release", "release") };
    cmd!(shell, "cargo build --profile {profile} --package seamline-reproduce --bin {PROGRAM} --features torch")
        .run()?;
    let target = workspace::target(shell)?;
    let program = target.join(folder).join(PROGRAM);
    if bundle {
        println!("Unpack {} on the host, and run gpu-check/run.sh", pack(shell, &program, &target)?.display());
        return Ok(());
    }
    let python = python::interpreter(shell, if stand_in { &["jax"] } else { &["jax", "jax-cuda"] })?;
    let mut options = Vec::from_iter(only.iter().map(|name| format!("--only={name}")));
    options
        .extend(steps.map(|steps| format!("--steps={steps}")).into_iter().chain(stand_in.then(|| "--stand-in".into())));
    Ok(cmd!(shell, "{program} --python {python} --peer benchmarks {options...}").run()?)
}

fn pack(shell: &Shell, program: &Path, target: &Path) -> Result<PathBuf> {
    let (folder, archive) = (target.join("gpu-check"), target.join("gpu-check.tar.gz"));
    shell.remove_path(&folder)?;
    let peer = shell.create_dir(folder.join("peer"))?;
    for file in shell.read_dir("benchmarks/peer")?.into_iter().filter(|path| path.is_file()) {
        shell.copy_file(file, &peer)?;
    }
    shell.copy_file("crates/reproduce/src/bin/gpu_check/run.sh", &folder)?;
    cmd!(shell, "strip -o {folder}/{PROGRAM} {program}").run()?;
    let pip = cmd!(shell, "python3 -m pip install --quiet --no-compile --no-deps --target {folder}");
    pip.args(["--constraint", "benchmarks/requirements/jax.txt"]).args(PEER_PACKAGES).run()?;
    cmd!(shell, "tar --create --gzip --file {archive} --directory {target} gpu-check").run()?;
    Ok(archive)
}
