#![doc = include_str!("../README.md")]

mod error;
mod export;
mod integral;
mod part;
mod quantities;
mod rows;

pub use error::{Error, Role};
pub use export::{Export, Format};
pub use integral::{Extent, Integral};
pub use quantities::Quantities;
pub use rows::{csv_line, csv_rows};
pub use seamline_model::Located;
