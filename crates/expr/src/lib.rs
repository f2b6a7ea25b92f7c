#![doc = include_str!("../README.md")]

mod axis;
mod calculus;
mod closure;
mod expr;
mod features;
mod graph;
mod interval;
mod language;
mod normal;
mod operator;
mod peaks;
mod program;
mod separate;
mod simplify;
mod tabulated;
mod terms;
mod var;

pub use axis::circumference;
pub use closure::Closure;
pub use expr::Expr;
pub use features::{
    Divisors, Feature, Features, MAX_BREAKS, MAX_SPOTS, MOST_BOXES_AT_POLES, Onset, Peaks, Watch, find_features,
    find_watches,
};
pub use language::{
    DeclaredField, Derivative, Equation, Error, MAX_DEPTH, MAX_LENGTH, MAX_NESTING, MAX_ORDER, MAX_SIZE, MAX_SUM_TERMS,
    Rank, Scope, Shape, Value, common_factor, names_in,
};
pub use language::{Integrals, MAX_INTEGRALS, NO_INFINITY, WrittenIntegral};
pub use normal::along_normal;
pub use operator::{Binary, Unary};
pub use program::{Instruction, Program};
pub use separate::MAX_PRODUCTS;
pub use tabulated::{Interpolant, Lookup, TABLE_SLACK, Tabulated};
pub use terms::LinearForm;
pub use var::{Field, MAX_AXES, MAX_VARIABLES, Partial, Plane, Var};
