//! What an engine is asked to compute, and what it gives back.

use std::borrow::Cow;
use std::ops::Range;

use seamline_expr::Expr;
use seamline_nets::Network;
use seamline_sampling::{Cloud, Grid};

use crate::Real;

/// Networks, and loss terms that are sums of patches.
#[derive(Clone, Debug)]
pub struct Objective {
    /// The networks, whose parameters are concatenated in this order.
    pub networks: Vec<Network>,
    /// The number of terms.
    pub terms: usize,
    /// The pieces of all terms.
    pub patches: Vec<Patch>,
}

/// Adds `weight` times the mean over `points` of the sum of the squared `residuals` to a term.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The term that it belongs to.
    pub term: usize,
    /// The network on each side: a field with `side: i` is an output of `networks[i]`.
    pub networks: Vec<usize>,
    /// Where the residuals are evaluated.
    pub points: Points,
    /// Formulas of coordinates, fields and, on a cloud that has them, normals. A cloud may have more coordinates than
    /// the networks see, to bring along a value for each point.
    pub residuals: Vec<Expr>,
    /// The factor of the mean square.
    pub weight: f64,
}

/// A patch's points. Any network takes either kind; separable ones are far cheaper on a grid.
#[derive(Clone, Debug)]
pub enum Points {
    /// Points anywhere.
    Scattered(Cloud),
    /// Points anywhere, with a factor for each one's square.
    Weighted(Cloud, Vec<f64>),
    /// A tensor product of axis points.
    Grid(Grid),
}

impl Points {
    /// The number of points.
    pub fn count(&self) -> usize {
        match self {
            Self::Scattered(cloud) | Self::Weighted(cloud, _) => cloud.len(),
            Self::Grid(grid) => grid.len(),
        }
    }

    /// The points one by one.
    pub fn cloud(&self) -> Cow<'_, Cloud> {
        match self {
            Self::Scattered(cloud) | Self::Weighted(cloud, _) => Cow::Borrowed(cloud),
            Self::Grid(grid) => Cow::Owned(grid.to_cloud()),
        }
    }
}

impl Patch {
    /// The factor of each point's squared residuals in the loss.
    pub(crate) fn point_weights(&self) -> Vec<f64> {
        let each = self.weight / self.points.count() as f64;
        match &self.points {
            Points::Weighted(_, weights) => weights.iter().map(|weight| weight * each).collect(),
            points => vec![each; points.count()],
        }
    }
}

impl Objective {
    /// Where each network's parameters lie.
    pub fn layout(&self) -> Vec<Range<usize>> {
        Network::layout(&self.networks)
    }

    /// For each network, the terms that depend on it, ascending.
    pub fn terms_by_network(&self) -> Vec<Vec<usize>> {
        let mut terms = vec![Vec::new(); self.networks.len()];
        for patch in &self.patches {
            for &network in &patch.networks {
                terms[network].push(patch.term);
            }
        }
        for terms in &mut terms {
            terms.sort_unstable();
            terms.dedup();
        }
        terms
    }

    pub(crate) fn has_modules(&self) -> bool {
        self.networks.iter().any(|network| network.module.is_some())
    }

    pub(crate) fn sides(&self, patch: &Patch) -> Vec<&Network> {
        patch.networks.iter().map(|&network| &self.networks[network]).collect()
    }
}

/// Which gradients an engine computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gradients {
    /// For each network, one row for each of its [terms](Objective::terms_by_network), as surgery needs.
    PerTerm,
    /// For each network, one row: the gradient of the sum of all terms.
    Total,
}

impl Gradients {
    /// How many rows a network has, given the terms that depend on it.
    pub(crate) fn rows(self, terms: &[usize]) -> usize {
        if self == Self::Total { 1 } else { terms.len() }
    }

    /// Which of a network's rows takes the gradient of `term`, given the terms that depend on the network.
    pub(crate) fn row(self, terms: &[usize], term: usize) -> usize {
        match self {
            Self::PerTerm => terms.partition_point(|&earlier| earlier < term),
            Self::Total => 0,
        }
    }
}

/// Losses and gradients at one value of the parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation<T> {
    /// The value of each term.
    pub losses: Vec<f64>,
    /// For each network, rows of derivatives by its own parameters. [`Gradients`] says which.
    pub gradients: Vec<Vec<Vec<T>>>,
}

impl<T: Real> Evaluation<T> {
    pub(crate) fn zeros(objective: &Objective, gradients: Gradients) -> Self {
        let rows = |(network, terms): (&Network, Vec<usize>)| {
            vec![vec![T::ZERO; network.parameters()]; gradients.rows(&terms)]
        };
        let gradients = objective.networks.iter().zip(objective.terms_by_network()).map(rows).collect();
        Self { losses: vec![0.0; objective.terms], gradients }
    }
}
