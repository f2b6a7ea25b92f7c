#![doc = include_str!("../README.md")]

mod assembly;
mod element;
mod error;
mod integrand;
mod linear;
mod locator;
mod mesh;
mod oracle;

use seamline_geometry::Point;
use seamline_pde_zoo::elliptic::Elliptic;
use seamline_pde_zoo::{Problem, describe};
use seamline_sampling::Cloud;

use crate::assembly::System;
pub use crate::error::Error;
use crate::locator::Locator;
use crate::mesh::Mesh;
pub use crate::oracle::Oracle;

/// The most nodes in a mesh.
pub const MAX_NODES: usize = 4_000_000;

/// How far a solution may miss a point condition, as a fraction of its largest value.
const POINT_MISFIT: f64 = 1e-3;

/// How fine a mesh is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    factor: f64,
}

impl Default for Resolution {
    fn default() -> Self {
        Self { factor: 1.0 }
    }
}

impl Resolution {
    /// Divides the size of the cells by `factor`; one below 1 coarsens.
    ///
    /// [`solve`] takes from 1/16 to 8 times the default.
    #[must_use]
    pub fn refined(self, factor: f64) -> Self {
        Self { factor: self.factor * factor }
    }
}

/// A continuous, piecewise polynomial solution.
pub struct Solution {
    mesh: Mesh,
    locator: Locator,
    /// By node.
    values: Vec<f64>,
    unknowns: usize,
}

/// Solves a scalar linear elliptic problem, on one thread. Its `reference` plays no part.
pub fn solve(problem: &Problem, Resolution { factor }: Resolution) -> Result<Solution, Error> {
    if !(1.0 / 16.0..=8.0).contains(&factor) {
        return Err(Error::Resolution { factor });
    }
    let elliptic = Elliptic::new(problem)?;
    let mesh = Mesh::new(problem, &elliptic, factor)?;
    let locator = Locator::new(&mesh);
    let (values, unknowns) = System::assemble(problem, &elliptic, &mesh, &locator)?.solve()?;
    let solution = Solution { mesh, locator, values, unknowns };

    let largest = solution.values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let missed = |(point, value): &&(Point, f64)| (solution.value(point) - value).abs() > POINT_MISFIT * largest;
    match elliptic.values.iter().find(missed) {
        Some((point, _)) => Err(Error::Contradiction { place: describe(&problem.coordinates, point) }),
        None => Ok(solution),
    }
}

impl Solution {
    /// The value at each point. It is NaN more than about a hundredth of a cell outside the domain.
    pub fn at(&self, points: &Cloud) -> Vec<f64> {
        (0..points.len()).map(|index| self.value(&points.point(index))).collect()
    }

    /// The size of the linear system: the nodes that no Dirichlet condition fixes.
    pub fn unknowns(&self) -> usize {
        self.unknowns
    }

    fn value(&self, point: &Point) -> f64 {
        let Some((cell, local)) = self.locator.find(&self.mesh, point) else { return f64::NAN };
        let (nodes, shapes) = (self.mesh.nodes_of(cell), self.mesh.element.shapes(&local));
        shapes.iter().map(|shape| shape.value * self.values[nodes[shape.node]]).sum()
    }
}
