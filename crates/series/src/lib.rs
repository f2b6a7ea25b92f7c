#![doc = include_str!("../README.md")]

mod climb;
mod conditions;
mod directions;
mod estimate;
mod fit;
mod model;
mod narrow;
mod solver;
mod terms;
mod walks;

pub use climb::climb;
pub use estimate::{Doubt, Estimate};
pub use model::{Family, Series, SeriesFormulas};
pub use narrow::Suspects;
pub use solver::{Answer, Settings, Solver, State, Stop};

/// Whether to give up the work in hand. It is asked often, from any thread.
pub type IsHalted<'a> = &'a (dyn Fn() -> bool + Sync);

/// Why a piece of work was given up.
enum Failure {
    Halted,
    Doubt(Doubt),
}
