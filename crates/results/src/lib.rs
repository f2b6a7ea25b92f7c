#![doc = include_str!("../README.md")]

mod balance;
mod convex;
mod design;
mod error;
mod export;
mod formula;
mod integral;
mod outputs;
mod part;
mod pieces;
mod quantities;
mod rows;
mod tables;

pub use balance::balances;
pub use design::DesignFormula;
pub use error::{Error, Role};
pub use export::{Export, Format};
pub use integral::{Extent, Integral};
pub use outputs::outputs;
pub use quantities::Quantities;
pub use rows::{csv_line, csv_rows};
pub use seamline_model::{Balance, Located, OutputValue};
pub use tables::{TableUse, check_tables};
