//! A problem's reference solution, whether it is given by formulas or found by finite elements.

use std::sync::OnceLock;

use rayon::prelude::*;
use seamline_expr::{Program, Var};
use seamline_pde_zoo::{Problem, Reference};
use seamline_sampling::Cloud;

use crate::{Error, Resolution, Solution};

/// The points that one thread takes at a time.
const BLOCK: usize = 512;

/// A problem's reference solution, ready to evaluate. Nothing that steers solving may read it.
pub struct Oracle<'a> {
    problem: &'a Problem,
    mesh: Option<Solution>,
    /// For each subdomain, the formulas that it has, compiled when they are first needed.
    programs: Vec<OnceLock<Program>>,
}

impl<'a> Oracle<'a> {
    /// For `reference: fem`, this solves the problem by finite elements.
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let is_fem = matches!(problem.reference, Some(Reference::Fem));
        let mesh = is_fem.then(|| crate::solve(problem, Resolution::default())).transpose()?;
        Ok(Self { problem, mesh, programs: problem.subdomains.iter().map(|_| OnceLock::new()).collect() })
    }

    /// The reference of each field at points of a subdomain. It is `None` for a field that has no formula.
    pub fn at(&self, subdomain: usize, points: &Cloud) -> Vec<Option<Vec<f64>>> {
        if let Some(mesh) = &self.mesh {
            return vec![Some(mesh.at(points))];
        }
        let program = self.program(subdomain);
        let block = |start: usize| {
            program.evaluate(BLOCK.min(points.len() - start), |var| match var {
                Var::Coordinate(axis) => &points.coordinates[axis][start..],
                _ => unreachable!("a reference depends on the point alone"),
            })
        };
        let blocks: Vec<_> = (0..points.len()).into_par_iter().step_by(BLOCK).map(block).collect();
        let column = |output: usize| blocks.iter().flat_map(|block| &block[output]).copied().collect();
        let mut columns = (0..program.outputs().len()).map(column);
        self.problem.subdomains[subdomain]
            .exact
            .iter()
            .map(|exact| exact.as_ref().and_then(|_| columns.next()))
            .collect()
    }

    /// The most operations that the reference's formulas take at one point.
    pub fn operations(&self) -> usize {
        (0..self.programs.len()).map(|subdomain| self.program(subdomain).instructions().len()).max().unwrap_or(0)
    }

    fn program(&self, subdomain: usize) -> &Program {
        let exact = self.problem.subdomains[subdomain].exact.iter().flatten().cloned();
        self.programs[subdomain].get_or_init(|| Program::new(&Vec::from_iter(exact)))
    }
}
