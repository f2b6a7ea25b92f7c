//! The `seamline` program.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    seamline_cli::main(env::args_os(), env::current_exe())
}
