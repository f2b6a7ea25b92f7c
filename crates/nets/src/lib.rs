#![doc = include_str!("../README.md")]

mod architecture;
mod corner;
mod function;
mod jet;
mod network;
mod widen;

pub use architecture::{Architecture, Basis};
pub use corner::Corner;
pub use function::Function;
pub use jet::{ChainTerm, Jet, Operator};
pub use network::{Frame, Kind, Layer, Network};
