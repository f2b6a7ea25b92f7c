#![doc = include_str!("../README.md")]

mod axis;
mod canvas;
mod density;
mod field;
mod figure;
mod frame;
mod legend;
mod lines;
mod page;
mod points;

pub use axis::Axis;
pub use density::Density;
pub use field::{ColourScale, Field, Grid, GridMismatch};
pub use figure::{Figure, Panel};
pub use lines::{Lines, Series};
pub use page::{Page, Table};
pub use points::Points;
