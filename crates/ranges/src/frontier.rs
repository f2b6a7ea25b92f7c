//! The nodes that a grid can take next, with forecasts of their surpluses (Gerstner and Griebel, 2003).
//!
//! Forecasts only steer the work. A surplus may vanish by symmetry or by chance, so they never stand for the error.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use rand::{Rng, RngExt};

use crate::grid::{Degrees, Grid, MAX_DEGREE, highest, parents};

/// A node's surplus is forecast as this share of the geometric mean of its parents'.
const DECAY: f64 = 0.5;

/// The points among which those of the largest forecast error are chosen.
const TRIED: usize = 1000;

/// Two such points differ by at least this much in the arc cosine of some coordinate.
const LEAST_ANGLE: f64 = 0.3;

/// The sizes of the surpluses of a grid, and the forecasts at the nodes that can be added to it.
#[derive(Clone)]
pub struct Frontier {
    /// The size at each node, or its forecast if the node is only planned.
    taken: BTreeMap<Degrees, f64>,
    /// The forecast at each node that has all its parents.
    open: BTreeMap<Degrees, f64>,
}

impl Frontier {
    /// `sizes` has the size of the surplus at each node of the grid.
    pub fn new(grid: &Grid, sizes: &[f64]) -> Self {
        let mut frontier = Self { taken: BTreeMap::new(), open: BTreeMap::from([(vec![0; grid.axes()], 1.0)]) };
        grid.degrees().iter().zip(sizes).for_each(|(degrees, &size)| frontier.insert(degrees, size));
        frontier
    }

    /// The forecast of the interpolant's error.
    pub fn error(&self) -> f64 {
        self.open.values().sum()
    }

    /// The node with the largest forecast; `None` once all degrees have been taken.
    pub fn largest(&self) -> Option<Degrees> {
        self.open.iter().max_by(|a, b| a.1.total_cmp(b.1)).map(|(degrees, _)| degrees.clone())
    }

    /// The node of the lowest total degree. Taking one now and then finds what a vanishing surplus hides.
    pub fn lowest(&self) -> Option<Degrees> {
        self.open.keys().min_by_key(|degrees| degrees.iter().map(|&degree| usize::from(degree)).sum::<usize>()).cloned()
    }

    /// Counts a node of the frontier as taken, before its surplus is known.
    pub fn plan(&mut self, degrees: &Degrees) {
        self.insert(degrees, self.open[degrees]);
    }

    /// Points of the cube, apart from each other, at which the forecast error is largest relative to `size`.
    pub fn worst_points(
        &self,
        grid: &Grid,
        count: usize,
        size: impl Fn(&[f64]) -> f64,
        rng: &mut impl Rng,
    ) -> Vec<Vec<f64>> {
        let (degrees, forecasts): (Vec<_>, Vec<_>) = self.open.iter().map(|(own, &size)| (own.clone(), size)).unzip();
        let highest = highest(&degrees, grid.axes());
        let with_error = |angles: Vec<f64>| {
            let point = Vec::from_iter(angles.iter().map(|angle| angle.cos()));
            let terms = grid.products(&degrees, &highest, &point, None).into_iter().zip(&forecasts);
            let error = terms.map(|(basis, forecast)| (basis * forecast).powi(2)).sum::<f64>().sqrt();
            (error / size(&point), angles, point)
        };
        // Half of the coordinates lie at an end, since polynomials err most on the faces, edges and corners.
        let mut angle = || PI * rng.random_range(-0.5..1.5_f64).clamp(0.0, 1.0);
        let mut tried = Vec::from_iter((0..TRIED).map(|_| with_error((0..grid.axes()).map(|_| angle()).collect())));
        tried.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut chosen: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        for (_, angles, point) in tried {
            let is_apart = |other: &[f64]| other.iter().zip(&angles).any(|(a, b)| (a - b).abs() >= LEAST_ANGLE);
            if chosen.len() < count && chosen.iter().all(|(other, _)| is_apart(other)) {
                chosen.push((angles, point));
            }
        }
        chosen.into_iter().map(|(_, point)| point).collect()
    }

    fn insert(&mut self, degrees: &Degrees, size: f64) {
        self.open.remove(degrees);
        self.taken.insert(degrees.clone(), size.max(f64::EPSILON));
        for axis in (0..degrees.len()).filter(|&axis| usize::from(degrees[axis]) < MAX_DEGREE) {
            let mut child = degrees.clone();
            child[axis] += 1;
            let logarithms: Option<Vec<f64>> = parents(&child).map(|own| Some(self.taken.get(&own)?.ln())).collect();
            if let Some(logarithms) = logarithms {
                self.open.insert(child, DECAY * (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
            }
        }
    }
}
