#![doc = include_str!("../README.md")]

mod architecture;
pub mod cells;
mod corner;
mod frame;
mod function;
mod jet;
mod network;
mod opaque;
mod widen;

pub use architecture::{Architecture, Basis};
pub use cells::{Cell, Cells};
pub use corner::Corner;
pub use frame::{Frame, Repeat};
pub use function::Function;
pub use jet::{ChainTerm, Jet, Operator};
pub use network::{Kind, Layer, Network};
pub use opaque::{Module, ModuleError, Opaque, Query};
