//! The `where` of a boundary rule.

use seamline_expr::{Expr, Program, Var};
use seamline_geometry::Surface;
use seamline_sampling::Cloud;

/// A part of the boundary.
#[derive(Clone, Debug)]
pub enum Selector {
    /// All of it.
    All,
    /// What lies on the shape with this name.
    Named(String),
    /// Where this formula of the coordinates and the normal is not zero.
    Test(Expr),
}

impl Selector {
    /// The selector as it applies from the other side of a surface.
    pub(crate) fn with_reversed_normal(&self) -> Self {
        let Self::Test(test) = self else { return self.clone() };
        Self::Test(test.substitute(|var| matches!(var, Var::Normal(_)).then(|| -Expr::var(var))))
    }

    /// Whether each point of a cloud on that surface is selected.
    ///
    /// The cloud needs no normals if the surface is an axis-aligned face.
    pub fn select(&self, surface: &Surface, points: &Cloud) -> Vec<bool> {
        match self {
            Self::All => vec![true; points.len()],
            Self::Named(name) => vec![surface.has_name(name); points.len()],
            Self::Test(test) => {
                let face = surface.as_box();
                let test = test.substitute(|var| match (var, face) {
                    (Var::Normal(axis), Some((_, normal))) => Some(normal[axis].into()),
                    _ => None,
                });
                evaluate(&[test], points)[0].iter().map(|&value| value != 0.0).collect()
            }
        }
    }
}

/// The values of formulas on a cloud. A variable that the cloud lacks is not a number.
pub(crate) fn evaluate(formulas: &[Expr], points: &Cloud) -> Vec<Vec<f64>> {
    let lacking = vec![f64::NAN; points.len()];
    Program::new(formulas).evaluate(points.len(), |var| {
        let column = match var {
            Var::Coordinate(axis) => points.coordinates.get(axis),
            Var::Normal(axis) => points.normals.get(axis),
            _ => None,
        };
        column.unwrap_or(&lacking)
    })
}
