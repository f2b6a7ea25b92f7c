//! What the delta functions in an equation stand for.
//!
//! A load on a plane is exact: it is a jump in the equation's flux, which the conditions between cells hold. A source at
//! a point, or along a line in 3D, is spread over a very small width.

use seamline_expr::{Binary, Expr, Plane, Unary, Var};

/// A spread source is below 1e-6 of its peak at this many widths from its centre.
const REACH: f64 = 6.0;

/// The term `strength*delta(x - a)` in the residual of an equation.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaneLoad {
    /// The index of the equation.
    pub equation: usize,
    /// Where it acts.
    pub plane: Plane,
    /// Its size on that plane. It may have the values of fields, as a spring does.
    pub strength: Expr,
}

/// A product of delta functions along two or three axes, as it has been spread.
#[derive(Clone, Debug, PartialEq)]
pub struct PointSource {
    /// The planes that meet at it.
    pub planes: Vec<Plane>,
    /// The standard deviation of the Gaussian that stands for it.
    pub width: f64,
    /// The order in space of its equation.
    pub order: usize,
}

/// A coordinate less its value on a plane.
pub(crate) fn distance_from(plane: Plane) -> Expr {
    Expr::var(Var::Coordinate(plane.axis)) - plane.at()
}

impl PlaneLoad {
    /// The test that a point of a surface lies on the plane, and that the surface does too.
    pub(crate) fn test(&self, tolerance: f64) -> Expr {
        let is_near = distance_from(self.plane).apply(Unary::Abs).combine(Binary::LessEqual, &(2.0 * tolerance).into());
        let alignment = Expr::var(Var::Normal(self.plane.axis)).apply(Unary::Abs);
        is_near * Expr::constant(1.0 - 1e-9).combine(Binary::Less, &alignment)
    }
}

impl PointSource {
    /// `(1 + d/2 - s)*exp(-s)/(2*pi*width^2)^(d/2)` with `s = r^2/(2*width^2)`, in `d` dimensions.
    ///
    /// Its integral is 1, and its moments up to the third vanish. So away from the source, the solution differs from
    /// that for a point by the fourth power of the width.
    pub(crate) fn density(&self) -> Expr {
        let half_dimension = self.planes.len() as f64 / 2.0;
        let squares = self.planes.iter().map(|&plane| distance_from(plane) / self.width).map(|x| &x * &x);
        let s = squares.sum::<Expr>() * 0.5;
        let volume = (std::f64::consts::TAU * self.width * self.width).powf(half_dimension);
        (-&s + (1.0 + half_dimension)) * (-s).apply(Unary::Exp) / volume
    }

    /// The distance from the source within which the solution is not that of a point.
    pub fn reach(&self) -> f64 {
        REACH * self.width
    }

    /// Whether the derivatives of this order are infinite at a true point source, as `log(r)` is for Laplace's equation.
    pub fn is_singular(&self, derivatives: usize) -> bool {
        derivatives + self.planes.len() >= self.order
    }
}
