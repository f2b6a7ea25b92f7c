//! Integrals of the solution that its own equations, conditions and constraints read.

use seamline_expr::Expr;

use crate::output::Over;

/// What a [`Var::Integral`](seamline_expr::Var::Integral) stands for. It is taken at the time of whatever reads it.
#[derive(Clone, Debug)]
pub struct Integral {
    /// The integrand as the file writes it.
    pub text: String,
    /// The integrand as each subdomain reads it, or `None` for a subdomain that has no part in the integral.
    /// In a body of revolution, it includes the factor `2*pi*r`.
    pub integrands: Vec<Option<Expr>>,
    /// The part of the domain. Its faces are outer ones.
    pub over: Over,
}
