//! A problem's reference solution, whether it is given by formulas or found by finite elements.

use seamline_expr::{Expr, Program, Var};
use seamline_pde_zoo::{Problem, Reference};
use seamline_sampling::Cloud;

use crate::{Error, Resolution, Solution};

/// A problem's reference solution, ready to evaluate. Nothing that steers solving may read it.
pub struct Oracle<'a> {
    problem: &'a Problem,
    mesh: Option<Solution>,
}

impl<'a> Oracle<'a> {
    /// For `reference: fem`, this solves the problem by finite elements.
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let is_fem = matches!(problem.reference, Some(Reference::Fem));
        let mesh = is_fem.then(|| crate::solve(problem, Resolution::default())).transpose()?;
        Ok(Self { problem, mesh })
    }

    /// The reference of each field at points of a subdomain. It is `None` for a field that has no formula.
    pub fn at(&self, subdomain: usize, points: &Cloud) -> Vec<Option<Vec<f64>>> {
        if let Some(mesh) = &self.mesh {
            return vec![Some(mesh.at(points))];
        }
        let column = |var| match var {
            Var::Coordinate(axis) => &points.coordinates[axis][..],
            _ => unreachable!("a reference depends on the point alone"),
        };
        let values = |exact: &Expr| Program::new(std::slice::from_ref(exact)).evaluate(points.len(), column).pop();
        self.problem.subdomains[subdomain].exact.iter().map(|exact| values(exact.as_ref()?)).collect()
    }
}
