#![doc = include_str!("../README.md")]

mod axis;
mod canvas;
mod colour_bar;
mod density;
mod field;
mod figure;
mod frame;
mod frames;
mod legend;
mod lines;
mod map;
mod page;
mod points;
mod script;
pub mod statistics;
pub mod text;

pub use axis::{Axis, extent};
pub use density::Density;
pub use field::{ColourScale, Field, Grid, GridMismatch};
pub use figure::{Figure, Panel};
pub use frame::Aspect;
pub use frames::{Frames, Slider};
pub use lines::{Lines, Series};
pub use map::Map;
pub use page::{Page, Table, Tone};
pub use points::Points;
