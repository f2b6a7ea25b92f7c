#![doc = include_str!("../README.md")]

mod comparison;
mod document;
mod plane;
mod problem;
mod run;
mod scene;
mod shown;
mod survey;
mod values;

pub use comparison::compare;
pub use document::{Document, SaveError};
pub use plane::{Plane, intervals};
pub use problem::{draw_problem, points_panel};
pub use run::{curve_by_step, draw_fields, mark_phases, report};
pub use values::{by_subdomain, line, reference};
