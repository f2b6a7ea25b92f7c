//! Numbers that a problem asks of its solution, such as a peak temperature or the heat through a face.

use seamline_expr::Expr;

use crate::selector::Selector;

/// One entry of `outputs`.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its key in the file.
    pub name: String,
    /// How the formula is reduced to one number.
    pub kind: OutputKind,
    /// The formula as each subdomain reads it, in the order of the problem's subdomains.
    ///
    /// It is `None` for a subdomain that has no part in the output. On faces it may use the outward normal.
    pub formulas: Vec<Option<Expr>>,
    /// The instant at which the solution is taken: the last, unless the file gives one. `None` in a steady problem.
    pub time: Option<f64>,
}

/// How an [`Output`] reduces its formula to one number.
#[derive(Clone, Debug)]
pub enum OutputKind {
    /// The value at a point.
    Value {
        /// A number for each coordinate.
        at: Vec<f64>,
        /// The first subdomain that holds the point and has the fields of the formula.
        subdomain: usize,
    },
    /// The integral.
    Integral(Over),
    /// The integral, divided by the length, area or volume that it is over.
    Mean(Over),
    /// The largest value.
    Max(Over),
    /// The smallest value.
    Min(Over),
}

/// The part of the domain that an [`Output`] is taken over. The default is the whole volume, in which overlaps count once.
#[derive(Clone, Debug, Default)]
pub struct Over {
    /// One subdomain alone. Its faces then include those where it touches a neighbour, with its own outward normal.
    pub subdomain: Option<usize>,
    /// Faces in place of the volume: what selects them, as each subdomain reads it.
    ///
    /// An item is `None` exactly where the item of [`Output::formulas`] is.
    pub faces: Option<Vec<Option<Selector>>>,
}
