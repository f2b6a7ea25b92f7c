//! The problems that ship with the program: ordinary problem files, embedded.

use crate::source::Source;
use crate::yaml;

/// A problem that [`Source::open`] finds by name.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    name: &'static str,
    file: &'static str,
}

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(Builtin { name: $name, file: include_str!(concat!("../builtins/", $name, ".yaml")) }),*]
    };
}

/// All the built-in problems.
pub fn builtins() -> &'static [Builtin] {
    embed![
        "helmholtz2d",
        "poisson2d",
        "poisson3d",
        "sine-gordon3d",
        "burgers",
        "cantilever",
        "cavity",
        "cooling-plate",
        "fast-oscillator",
        "four-holes",
        "inverse-diffusivity",
        "kovasznay",
        "neumann-hole",
        "robin",
        "two-layer-slab",
        "two-mode-wave",
        "xpinn-islands",
        "paper/helmholtz2d",
        "paper/poisson2d",
        "paper/poisson3d",
        "paper/sine-gordon3d",
    ]
}

impl Builtin {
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
        let tree = Source::open(self.name).tree().expect("the tests load every built-in");
        format!("# {}\n{}", self.summary(), yaml::to_text(&tree))
    }

    pub(crate) fn file(&self) -> &'static str {
        self.file
    }
}
