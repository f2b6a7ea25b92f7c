#![doc = include_str!("../README.md")]

mod calculus;
mod closure;
mod expr;
mod features;
mod graph;
mod interval;
mod language;
mod operator;
mod program;
mod separate;
mod simplify;
mod terms;
mod var;

pub use closure::Closure;
pub use expr::Expr;
pub use features::{Feature, Features, MAX_BREAKS, MAX_SPOTS, find_features};
pub use language::{
    Derivative, Equation, Error, MAX_DEPTH, MAX_LENGTH, MAX_NESTING, MAX_ORDER, MAX_SIZE, MAX_SUM_TERMS, Scope,
    common_factor, names_in,
};
pub use language::{Integrals, MAX_INTEGRALS, WrittenIntegral};
pub use operator::{Binary, Unary};
pub use program::{Instruction, Program};
pub use separate::MAX_PRODUCTS;
pub use terms::LinearForm;
pub use var::{Field, MAX_AXES, Partial, Var};
