//! Dividing the unit interval, which stands for a curve or a stretch of an axis.

use seamline_geometry::bisect;

use super::Wall;

/// Steps to a cell when integrating the density of cells.
const SUBSTEPS: f64 = 8.0;

/// The size of cells as a function of the distance from a corner.
#[derive(Clone, Copy)]
pub(super) struct Grading {
    pub least: f64,
    pub slope: f64,
    pub most: f64,
}

impl Grading {
    pub(super) fn size(&self, distance: f64) -> f64 {
        (self.least + self.slope * distance).min(self.most)
    }

    /// The error at a jump in the data is proportional to the least size, so that has to fall fastest.
    pub(super) fn refined(self, factor: f64, tolerance: f64) -> Self {
        let least = (self.least / factor.powi(3)).max(100.0 * tolerance);
        Self { least, slope: self.slope / factor, most: self.most / factor }
    }
}

/// Fractions from 0 to 1 whose gaps are about `size`, or a little less.
pub(super) fn divide(size: impl Fn(f64) -> f64) -> Vec<f64> {
    let (mut steps, mut reached) = (Vec::new(), 0.0);
    while reached < 1.0 {
        let step = size(reached) / SUBSTEPS;
        steps.push((reached, step));
        reached += step;
    }
    let total = steps.len() as f64 - (reached - 1.0) / steps[steps.len() - 1].1;
    let count = (total / SUBSTEPS - 1e-6).ceil() as usize;
    let mark = |index: usize| {
        // The offset keeps vertices off points of symmetry, where a circle may touch a line.
        let position = (index as f64 + 0.01) * total / count as f64;
        let (start, step) = steps[position as usize];
        start + position.fract() * step
    };
    [0.0].into_iter().chain((1..count).map(mark)).chain([1.0]).collect()
}

/// Where the rule changes along a path over a wall, as found by a scan of `probes` points.
pub(super) fn rule_changes(wall: &Wall<'_>, probes: usize, path: impl Fn(f64) -> [f64; 2]) -> Vec<f64> {
    let probe = |index: usize| (index as f64 + 0.5) / probes as f64;
    let rules = wall.rules(&Vec::from_iter((0..probes).map(probe).map(&path)));
    let change = |index: usize| {
        let is_before = |along| wall.rules(&[path(along)])[0] == rules[index - 1];
        bisect(probe(index), probe(index - 1), |along| !is_before(along))
    };
    (1..probes).filter(|&index| rules[index - 1] != rules[index]).map(change).collect()
}
