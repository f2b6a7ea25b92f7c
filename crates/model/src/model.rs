//! An approximate solution, whichever solver made it.

use std::sync::Arc;

use seamline_nets::Cells;
use seamline_problem::Problem;
use seamline_ranges::Family;
use seamline_series::Series;

use crate::networks::Networks;

/// An approximate solution. [`sampler`](Self::sampler) evaluates it.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// Trained networks.
    Networks(Networks),
    /// Polynomials on many small cells.
    Cells {
        /// The fields.
        cells: Cells,
        /// The value of each unknown constant.
        unknowns: Vec<f64>,
    },
    /// Solutions at many values of a problem's ranges, interpolated.
    Family {
        /// The solutions.
        family: Arc<Family>,
        /// The values at which [`Run::at`](crate::Run::at) has fixed the ranges. Without them, each point has its own.
        values: Option<Vec<f64>>,
    },
    /// One sum of polynomials, in a problem with more than three coordinates.
    Series(Series),
}

impl Model {
    /// The numbers that were fitted: the networks' parameters, or the cells' coefficients. Of a family, they are those
    /// of its first member.
    pub fn parameters(&self) -> &[f64] {
        match self {
            Self::Networks(networks) => &networks.parameters,
            Self::Cells { cells, .. } => &cells.coefficients,
            Self::Series(series) => &series.coefficients,
            Self::Family { family, .. } => &family.members()[0].cells.coefficients,
        }
    }

    /// How many numbers were fitted in all.
    pub fn size(&self) -> usize {
        match self {
            Self::Family { family, .. } => family.members().iter().map(|own| own.cells.coefficients.len()).sum(),
            _ => self.parameters().len(),
        }
    }

    /// The number of slabs into which the model cuts time. A steady problem has one.
    pub fn slabs(&self) -> usize {
        match self {
            Self::Networks(networks) => networks.slabs(),
            Self::Cells { cells, .. } => cells.cuts().len() + 1,
            Self::Family { family, .. } => family.members()[0].cells.cuts().len() + 1,
            Self::Series(_) => 1,
        }
    }

    /// The value of each unknown constant.
    pub fn inferred(&self) -> Vec<f64> {
        match self {
            Self::Networks(networks) => networks.inferred(),
            Self::Cells { unknowns, .. } => unknowns.clone(),
            Self::Family { .. } => Vec::new(),
            Self::Series(_) => Vec::new(),
        }
    }

    /// The networks, if the model is made of them.
    pub fn as_networks(&self) -> Option<&Networks> {
        match self {
            Self::Networks(networks) => Some(networks),
            _ => None,
        }
    }

    /// Whether the model's structure is well formed, and has a problem's axes, subdomains and fields.
    pub(crate) fn fits(&self, problem: &Problem) -> bool {
        let dimension = problem.coordinates.len();
        let cells_fit = |cells: &Cells| {
            cells.fields() == problem.fields.len()
                && cells.is_consistent(dimension, problem.time.is_some(), problem.subdomains.len())
        };
        match self {
            Self::Series(series) => problem.convex.is_some() && series.is_consistent(problem.variables().len()),
            _ if problem.convex.is_some() => false,
            Self::Family { family, .. } => {
                family.is_consistent(&problem.ranges, dimension, problem.outputs.len())
                    && family.members().iter().all(|member| cells_fit(&member.cells))
            }
            _ if !problem.ranges.is_empty() => false,
            Self::Networks(networks) => networks.fits(problem),
            Self::Cells { cells, .. } => cells_fit(cells),
        }
    }
}
