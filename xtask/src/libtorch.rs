//! `cargo xtask torch`, and the libtorch that it and the other tasks build against.
//!
//! The library comes from PyTorch's wheel, since pip works behind a package mirror and the
//! `download-libtorch` feature of `torch-sys` does not.

use std::env::{self, consts};
use std::fmt;
use std::fs;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::workspace::require;
use crate::{cache, python};

/// The release that the workspace's `tch` binds.
const VERSION: &str = "2.11.0";

/// The wheel's CPU library links these two, although it runs without a GPU.
const CPU_COMPANIONS: [&str; 2] = ["nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cupti==13.0.85"];

/// All that a CPU build needs. The libraries find each other by these relative paths.
const CPU_FILES: [&str; 6] = [
    "torch/include",
    "torch/lib/libtorch_cpu.so",
    "torch/lib/libc10.so",
    "torch/lib/libgomp.so.1",
    "nvidia/cu13/lib/libcudart.so.13",
    "nvidia/cu13/lib/libcupti.so.13",
];

/// The further CUDA libraries that `import torch` loads, and never calls without a GPU. They are gigabytes.
const IDLE_LIBRARIES: [&str; 10] = [
    "libcublas.so.13",
    "libcublasLt.so.13",
    "libcudnn.so.9",
    "libcufft.so.12",
    "libcufile.so.0",
    "libcurand.so.10",
    "libcusparse.so.12",
    "libcusparseLt.so.0",
    "libnccl.so.2",
    "libnvshmem_host.so.3",
];

/// Where libtorch computes.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Device {
    Cpu,
    Cuda,
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Device::Cpu => "cpu",
            Device::Cuda => "cuda",
        })
    }
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// `cuda` installs PyTorch with all of its CUDA libraries (several GB).
    #[arg(long, default_value_t = Device::Cpu)]
    device: Device,
    /// The arguments for cargo.
    #[arg(last = true, required = true)]
    cargo: Vec<String>,
}

pub(crate) fn run(shell: &Shell, Args { device, cargo }: Args) -> Result<()> {
    provide(shell, device)?;
    Ok(cmd!(shell, "cargo {cargo...}").run()?)
}

/// Points the environment of `shell` at a libtorch, unless the user has chosen one.
pub(crate) fn provide(shell: &Shell, device: Device) -> Result<()> {
    if ["LIBTORCH", "LIBTORCH_USE_PYTORCH"].iter().any(|name| shell.var_os(name).is_some()) {
        return Ok(());
    }
    let torch = install(shell, device)?.join("torch");
    let inherited = shell.var_os("LD_LIBRARY_PATH");
    let search = iter::once(torch.join("lib")).chain(inherited.iter().flat_map(env::split_paths));
    shell.set_var("LD_LIBRARY_PATH", env::join_paths(search)?);
    shell.set_var("LIBTORCH", torch);
    Ok(())
}

fn install(shell: &Shell, device: Device) -> Result<PathBuf> {
    ensure!(
        (consts::OS, consts::ARCH) == ("linux", "x86_64"),
        "libtorch is installed automatically on linux x86_64 only, and this is {} {}: \
         set LIBTORCH to a libtorch {VERSION}, or LIBTORCH_USE_PYTORCH=1 with PyTorch {VERSION}",
        consts::OS,
        consts::ARCH,
    );
    cache::entry(&format!("libtorch-{VERSION}-{device}"), |folder| {
        require(cmd!(shell, "python3 --version"), "python3")?;
        require(cmd!(shell, "python3 -m pip --version"), "python3-pip")?;
        require(cmd!(shell, "cc --version"), "build-essential")?;
        match device {
            Device::Cpu => install_for_cpu(shell, folder),
            Device::Cuda => pip_install(shell, folder, &[]),
        }
    })
}

fn install_for_cpu(shell: &Shell, folder: &Path) -> Result<()> {
    let wheels = folder.join("wheels");
    pip_install(shell, &wheels, &[&["--no-deps"], &CPU_COMPANIONS[..]].concat())?;
    for file in CPU_FILES {
        let kept = folder.join(file);
        shell.create_dir(kept.parent().unwrap_or(folder))?;
        fs::rename(wheels.join(file), kept).with_context(|| format!("no {file} in the wheels"))?;
    }
    shell.remove_path(wheels)?;

    // The real libtorch.so only loads the others, all of CUDA among them. An empty one keeps
    // the name in the binary, which then finds CUDA when it runs beside a full PyTorch.
    write_empty_library(shell, folder, "libtorch.so")
}

/// A folder for the `PYTHONPATH` with PyTorch for the CPU. It is libtorch's wheel again, which pip has kept.
pub(crate) fn python_package(shell: &Shell) -> Result<PathBuf> {
    let pins = python::pins("torch");
    let interpreter = cmd!(shell, "python3 --version").read()?;
    let name = format!("pytorch-cpu-{}", cache::key((shell.read_file(&pins)?, interpreter)));
    cache::entry(&name, |folder| {
        let requirement = format!("--requirement={}", pins.display());
        pip_install(shell, folder, &[&["--quiet", "--no-deps", &requirement], &CPU_COMPANIONS[..]].concat())?;
        IDLE_LIBRARIES.iter().try_for_each(|library| write_empty_library(shell, folder, library))?;
        // By default Python looks up every function of a library as it loads it, and the empty ones have none.
        Ok(shell.write_file(folder.join("sitecustomize.py"), "import os, sys\nsys.setdlopenflags(os.RTLD_LAZY)\n")?)
    })
}

fn write_empty_library(shell: &Shell, folder: &Path, name: &str) -> Result<()> {
    let path = folder.join("torch/lib").join(name);
    Ok(cmd!(shell, "cc -shared -Wl,-soname,{name} -o {path} -x c /dev/null").run()?)
}

fn pip_install(shell: &Shell, target: &Path, extra: &[&str]) -> Result<()> {
    // pip unpacks gigabytes. Here they are cleared after an interruption, and /tmp may be small.
    let scratch = shell.create_dir(target.join("scratch"))?;
    cmd!(shell, "python3 -m pip install --no-compile --target {target} torch=={VERSION} {extra...}")
        .env("TMPDIR", &scratch)
        .run()?;
    Ok(shell.remove_path(scratch)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_scripts_that_link_libtorch_are_plain_copies_of_one() {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates");
        let original = fs::read_to_string(crates.join("engine/build.rs")).unwrap();
        for script in fs::read_dir(crates).unwrap().map(|entry| entry.unwrap().path().join("build.rs")) {
            assert!(!script.is_symlink(), "{} does not compile on Windows", script.display());
            let text = fs::read_to_string(&script).unwrap_or_default();
            assert!(text == original || !text.contains("LIBTORCH"), "{} differs from the engine's", script.display());
        }
    }
}
