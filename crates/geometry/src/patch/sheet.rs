//! Many facets of a mesh as one patch.

use std::sync::OnceLock;

use super::Patch;
use crate::index::Index;
use crate::numerics::look_up;
use crate::{Bounds, Point};

pub(crate) struct Sheet {
    /// Neighbours here are near in space, so evenly spread fractions give evenly spread points.
    pub patches: Vec<Patch>,
    /// Zero, and then the measure up to the end of each patch.
    measures: Vec<f64>,
    pub bounds: Bounds,
    /// Built when it is first needed.
    index: OnceLock<Index>,
}

impl Sheet {
    /// Needs at least one patch.
    pub(super) fn new(patches: Vec<Patch>) -> Self {
        let mut measures = vec![0.0];
        patches.iter().for_each(|patch| measures.push(measures[measures.len() - 1] + patch.measure()));
        let bounds = patches.iter().map(Patch::bounds).fold(patches[0].bounds(), Bounds::union);
        Self { patches, measures, bounds, index: OnceLock::new() }
    }

    pub(super) fn measure(&self) -> f64 {
        self.measures[self.patches.len()]
    }

    pub(super) fn at(&self, [first, second]: [f64; 2]) -> Option<(Point, Point)> {
        let (patch, fraction) = look_up(&self.measures, first * self.measure());
        self.patches[patch].at([fraction, second])
    }

    pub(super) fn flux(&self, origin: &Point) -> f64 {
        self.patches.iter().map(|patch| patch.flux(origin)).sum()
    }

    pub(super) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        let mut near = self.index().near(Bounds::around(*point, tolerance, self.bounds.dimension));
        near.any(|i| self.patches[i].touches(point, tolerance))
    }

    /// The patches whose bounds meet a box, in order.
    pub(super) fn near(&self, place: Bounds) -> impl Iterator<Item = &Patch> {
        let mut near = if self.bounds.meets(&place) { self.index().near(place).collect() } else { Vec::new() };
        near.sort_unstable();
        near.into_iter().map(|i| &self.patches[i])
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.patches.iter().map(Patch::bounds)))
    }
}
