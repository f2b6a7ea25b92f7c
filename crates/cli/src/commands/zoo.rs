//! `seamline zoo`.

use clap::Args;
use seamline_pde_zoo::{Builtin, builtins};

use crate::failure::Failure;
use crate::output;

#[derive(Args)]
pub(crate) struct Zoo {
    /// The built-in to print, as a problem file that needs no other
    name: Option<String>,
}

impl Zoo {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let Some(name) = self.name else { return output::print(list()) };
        match builtins().iter().find(|builtin| builtin.name() == name) {
            Some(builtin) => output::print(builtin.text().trim_end()),
            None => Err(Failure::BadInput(format!("there is no built-in problem `{name}`; there are:\n{}", list()))),
        }
    }
}

fn list() -> String {
    let width = builtins().iter().map(|builtin| builtin.name().len()).max().unwrap_or(0);
    let line = |builtin: &Builtin| format!("{:width$}  {}", builtin.name(), builtin.summary());
    Vec::from_iter(builtins().iter().map(line)).join("\n")
}
