#![doc = include_str!("../README.md")]

mod answer;
mod budget;
mod dense;
mod formulation;
mod guess;
mod integrals;
mod judge;
mod linear;
mod march;
mod measure;
mod mesh;
mod misfits;
mod missed;
mod modes;
mod newton;
mod norms;
mod observations;
mod sites;
mod solver;
mod space;
mod steady;
mod thickness;
mod unknown_fields;

pub use answer::{Answer, Doubt, Estimate, Inferred, Source};
pub use judge::{Derivatives, Judgement, Sample, Subject, distance, judge, sample};
pub use modes::Mode;
pub use solver::{Error, Fields, Settings, Solver, State, Stop};

/// The relative error up to which an answer is trusted, unless a tolerance says otherwise.
pub const TRUSTED: f64 = 0.01;

/// The richer space has an error of its own, so the difference from it is raised by this factor.
const SAFETY: f64 = 1.2;
