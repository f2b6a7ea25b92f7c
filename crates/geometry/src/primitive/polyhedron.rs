//! Solids that closed surfaces of triangles bound.

use std::collections::BTreeMap;

use super::{Location, Names, Triangle};
use crate::index::Index;
use crate::{Bounds, MeshError, Point};

/// The most triangles of one shell that are tested for contact with the others.
const PROBES: usize = 1024;
/// How far in front of a triangle space should be empty, in units of the rounding error.
const CLEARANCE: f64 = 4.0;

pub(crate) struct Polyhedron {
    /// Neighbours in this list are near each other in space.
    pub facets: Vec<Facet>,
    pub bounds: Bounds,
    /// The error in a coordinate, which is large if the file stored few digits.
    pub rounding: f64,
    index: Index,
}

#[derive(Clone)]
pub(crate) struct Facet {
    /// It faces outwards.
    pub triangle: Triangle,
    pub names: Names,
    /// Triangles of one shell wind alike.
    pub shell: usize,
}

impl Polyhedron {
    /// Turns each shell to face outwards. `precision` is the relative error in a coordinate.
    pub(crate) fn new(facets: &[Facet], precision: f64) -> Result<Self, MeshError> {
        let boxes = facets.iter().map(|facet| facet.triangle.bounds());
        let bounds = boxes.clone().reduce(Bounds::union).ok_or(MeshError::Empty { dimension: 3 })?;
        let mut index = Index::new(boxes);
        let facets = Vec::from_iter(index.renumber().into_iter().map(|i| facets[i].clone()));
        let mut shells = BTreeMap::<_, Vec<_>>::new();
        facets.iter().enumerate().for_each(|(i, facet)| shells.entry(facet.shell).or_default().push(i));
        let mut solid = Self { facets, bounds, rounding: precision * bounds.magnitude(), index };
        for shell in shells.values() {
            solid.orient(shell);
            solid.check_clear(shell)?;
        }
        Ok(solid)
    }

    /// The facets whose boxes pass a test that any box around them passes too.
    pub(crate) fn facets_where(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = &Facet> {
        self.index.matching(test).map(|i| &self.facets[i])
    }

    pub(crate) fn facet_at(&self, point: &Point, tolerance: f64) -> Option<&Facet> {
        let place = Bounds::around(*point, tolerance, 3);
        self.facets_where(move |bounds| bounds.meets(&place)).find(|facet| facet.triangle.touches(point, tolerance))
    }

    pub(super) fn locate(&self, point: &Point, tolerance: f64) -> Location {
        match self.facet_at(point, tolerance) {
            Some(facet) => Location::On(facet.triangle.normal),
            None if self.encloses(point) => Location::Inside,
            None => Location::Outside,
        }
    }

    /// Counts the triangles that a ray towards positive x crosses.
    fn encloses(&self, point: &Point) -> bool {
        let place = Bounds::around(*point, self.rounding, 3);
        let ray = place.with_interval(0, [place.lower.x, f64::INFINITY]);
        self.index.near(ray).filter(|&i| self.facets[i].triangle.blocks(point)).count() % 2 == 1
    }

    fn faces_inwards(&self, triangle: &Triangle) -> bool {
        self.encloses(&(triangle.centroid() + CLEARANCE * self.rounding * triangle.normal))
    }

    fn orient(&mut self, shell: &[usize]) {
        let triangles = shell.iter().map(|&i| &self.facets[i].triangle);
        let widest = triangles.map(|triangle| (triangle.width(), triangle)).max_by(|a, b| a.0.total_cmp(&b.0));
        if widest.is_some_and(|(_, triangle)| self.faces_inwards(triangle)) {
            shell.iter().for_each(|&i| self.facets[i].triangle.flip());
        }
    }

    /// Refuses a shell that crosses or lies against a surface, where counting crossings would go wrong.
    fn check_clear(&self, shell: &[usize]) -> Result<(), MeshError> {
        let tolerance = CLEARANCE * self.rounding;
        let is_faulty = |triangle: &&Triangle| {
            let mut near = self.index.near(triangle.bounds()).map(|i| &self.facets[i].triangle);
            self.faces_inwards(triangle)
                || near
                    .any(|other| other.straddles(&triangle.plane(), tolerance) && triangle.is_cut_by(other, tolerance))
        };
        let probes = shell.iter().step_by(shell.len().div_ceil(PROBES)).map(|&i| &self.facets[i].triangle);
        // Rounding alone can fold a sliver over its neighbour.
        match probes.filter(|triangle| triangle.width() > 32.0 * tolerance).find(is_faulty) {
            Some(triangle) => Err(MeshError::Overlap { point: triangle.centroid().as_slice().to_vec() }),
            None => Ok(()),
        }
    }
}
