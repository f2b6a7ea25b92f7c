//! An approximate solution, whichever solver made it.

use seamline_nets::Cells;
use seamline_problem::Problem;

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
}

impl Model {
    /// The numbers that were fitted: the networks' parameters, or the cells' coefficients.
    pub fn parameters(&self) -> &[f64] {
        match self {
            Self::Networks(networks) => &networks.parameters,
            Self::Cells { cells, .. } => &cells.coefficients,
        }
    }

    /// The number of slabs into which the model cuts time. A steady problem has one.
    pub fn slabs(&self) -> usize {
        match self {
            Self::Networks(networks) => networks.slabs(),
            Self::Cells { cells, .. } => cells.cuts().len() + 1,
        }
    }

    /// The value of each unknown constant.
    pub fn inferred(&self) -> Vec<f64> {
        match self {
            Self::Networks(networks) => networks.inferred(),
            Self::Cells { unknowns, .. } => unknowns.clone(),
        }
    }

    /// The networks, if the model is made of them.
    pub fn as_networks(&self) -> Option<&Networks> {
        match self {
            Self::Networks(networks) => Some(networks),
            Self::Cells { .. } => None,
        }
    }

    /// Whether the model's structure is well formed, and has a problem's axes, subdomains and fields.
    pub(crate) fn fits(&self, problem: &Problem) -> bool {
        match self {
            Self::Networks(networks) => networks.fits(problem),
            Self::Cells { cells, .. } => {
                cells.fields() == problem.fields.len()
                    && cells.is_consistent(problem.coordinates.len(), problem.time.is_some(), problem.subdomains.len())
            }
        }
    }
}
