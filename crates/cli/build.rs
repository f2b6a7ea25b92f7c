//! Links libtorch so that tests find it at run time, and so that it loads CUDA where that is installed.
//!
//! A published crate needs its own build script, and Git on Windows checks out a symbolic link as text. So each crate
//! that links libtorch has a copy of the one in `crates/engine`, and a test in `xtask` keeps them equal.

use std::env;

fn main() {
    let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    // Windows has no run-time search path: it looks in `PATH`.
    if env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
    // Apple's and Microsoft's linkers refuse these options of GNU's.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg=-Wl,--push-state,--no-as-needed,-ltorch,--pop-state");
    }
}
