//! From text to formulas: `lexer`, then `parser`, then `expand` against a `scope`.
//!
//! While it is expanded, a formula is a `value` that may be a vector, a matrix or complex. `tensor`, `complex` and
//! `derivatives` reduce each operation on those to operations on real formulas.

mod complex;
mod components;
mod delta;
mod derivatives;
mod equation;
mod error;
mod expand;
mod function;
mod integral;
mod lexer;
mod parser;
mod ranges;
mod record;
mod scope;
mod tables;
mod tensor;
mod value;

pub use components::DeclaredField;
pub use equation::{Derivative, Equation, common_factor};
pub use error::Error;
pub use integral::{Integrals, MAX_INTEGRALS, WrittenIntegral};
pub use lexer::names_in;
pub use scope::{NO_INFINITY, Scope};
pub use value::{Rank, Shape, Value};

/// The most bytes in the text of a formula.
pub const MAX_LENGTH: usize = 100_000;

/// The most brackets, calls, signs and exponents that may lie inside one another.
/// Parsing recurses on them, and this many fit a 2 MB stack even without optimisation.
pub const MAX_NESTING: usize = 32;

/// The most terms in one `sum`.
pub const MAX_SUM_TERMS: usize = 10_000;

/// The most operations that a formula may expand to, with its sums, derivatives and parameters.
/// Those that only an intermediate result needs count too.
pub const MAX_SIZE: usize = 500_000;

/// The longest chain of operations in an expanded formula.
pub const MAX_DEPTH: usize = 10_000;

/// The highest order of a field's derivative.
pub const MAX_ORDER: usize = 4;

type Span = std::ops::Range<usize>;
type Result<T> = std::result::Result<T, Error>;
