//! A problem file that is embedded in a program, and found by name.

use crate::loader::Loader;
use crate::yaml;

/// A problem file that is embedded in the program. `seamline-pde-zoo` has those that ship with Seamline.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    name: &'static str,
    file: &'static str,
    /// The built-ins that this one may extend.
    collection: fn() -> &'static [Builtin],
}

impl Builtin {
    /// A built-in with that name and YAML text, which may extend any other of its `collection`.
    pub const fn new(name: &'static str, file: &'static str, collection: fn() -> &'static [Builtin]) -> Self {
        Self { name, file, collection }
    }

    /// The name that opens it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line on what it is: the comment that its file starts with.
    pub fn summary(&self) -> &'static str {
        self.file.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The problem as one file that extends no other.
    pub fn text(&self) -> String {
        if !self.file.lines().any(|line| line.starts_with("extends:")) {
            return self.file.to_owned();
        }
        let tree = Loader::open(self.name)
            .with_builtins((self.collection)())
            .tree(&mut Vec::new())
            .expect("the tests load every built-in");
        format!("# {}\n{}", self.summary(), yaml::to_text(&tree))
    }

    pub(crate) fn file(&self) -> &'static str {
        self.file
    }
}
