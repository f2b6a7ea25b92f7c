//! The problems that ship with the program: ordinary problem files, embedded.

use seamline_problem::Builtin;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(Builtin::new($name, include_str!(concat!("../builtins/", $name, ".yaml")), builtins)),*]
    };
}

/// All the built-in problems.
pub fn builtins() -> &'static [Builtin] {
    const ALL: &[Builtin] = &embed![
        "helmholtz2d",
        "poisson2d",
        "poisson3d",
        "sine-gordon3d",
        "burgers",
        "cantilever",
        "cavity",
        "cooling-plate",
        "elliptic-membrane",
        "fast-oscillator",
        "four-holes",
        "inverse-diffusivity",
        "kovasznay",
        "neumann-hole",
        "quantum-dot",
        "robin",
        "scattering",
        "silicon-rod",
        "skin-effect",
        "sphere-in-flow",
        "two-layer-slab",
        "two-mode-wave",
        "xpinn-islands",
        "paper/helmholtz2d",
        "paper/poisson2d",
        "paper/poisson3d",
        "paper/sine-gordon3d",
    ];
    ALL
}
