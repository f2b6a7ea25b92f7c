#![doc = include_str!("../README.md")]

mod builtins;
mod source;

pub use builtins::builtins;
pub use seamline_problem::*;
pub use source::Source;
