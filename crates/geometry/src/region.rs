//! The space that a subdomain, or the overlap of two, takes up.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::index::Index;
use crate::patch::Patch;
use crate::primitive::Primitive;
use crate::set::{Membership, Set};
use crate::{Bounds, Point, Surface};

/// A direction that lies in no face anyone would write, a little shorter than one.
const ASKEW: Point = Point::new(0.613, 0.439, 0.257);

/// A closed set with positive volume. Cloning is cheap.
#[derive(Clone)]
pub struct Region {
    set: Arc<Set>,
    outline: Arc<[Surface]>,
    /// Of the outline, built when it is first needed.
    index: Arc<OnceLock<Index>>,
    bounds: Bounds,
    is_box: bool,
    volume: f64,
    pub(crate) tolerance: f64,
}

impl Region {
    /// The set within an outline that faces outwards, or `None` if there is no outline.
    pub(crate) fn new(set: Arc<Set>, outline: Vec<Surface>, tolerance: f64) -> Option<Self> {
        let bounds = outline.iter().map(Surface::bounds).reduce(Bounds::union)?;
        let bounds = bounds.intersection(set.bounds)?;
        let is_box = outline.iter().all(|surface| is_on_side(surface, &bounds));
        // The divergence theorem for the field x - center, whose divergence is the dimension.
        let fluxes = outline.iter().map(|surface| surface.sign * surface.patch.flux(&bounds.center()));
        let volume = if is_box { bounds.measure() } else { fluxes.sum::<f64>() / bounds.dimension as f64 };
        Some(Self { set, outline: outline.into(), index: Arc::default(), bounds, is_box, volume, tolerance })
    }

    /// The only region in a space without axes.
    pub(crate) fn point() -> Self {
        let bounds = Bounds::from_intervals(&[]);
        let set = Set::primitive(0, Primitive::Cuboid(bounds));
        Self { set, outline: Arc::new([]), index: Arc::default(), bounds, is_box: true, volume: 1.0, tolerance: 0.0 }
    }

    /// Whether the point lies inside, or within the tolerance of the boundary.
    pub fn contains(&self, point: &Point) -> bool {
        if !self.bounds.grown(self.tolerance).contains(point) {
            return false;
        }
        if self.is_box {
            return true;
        }
        match self.set.locate(point, self.tolerance) {
            Membership::In => true,
            Membership::Out => false,
            // The nearby face may be no part of the outline, such as a seam within a union. Then
            // the point is on the same side as one just off that face.
            Membership::Unsure => {
                let beside = point + self.tolerance * self.askew();
                self.set.locate(&beside, 0.0) == Membership::In
                    || self.outline.iter().any(|surface| surface.patch.touches(point, self.tolerance))
            }
        }
    }

    /// A box that holds the region. It is tight unless a ball or a cylinder is trimmed in 3D.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The length, area or volume.
    pub fn volume(&self) -> f64 {
        self.volume
    }

    /// The bounds, if the region fills them.
    pub fn as_box(&self) -> Option<Bounds> {
        self.is_box.then_some(self.bounds)
    }

    /// Whether the region holds a point that is further than `clearance` from its outline.
    pub(crate) fn holds(&self, point: &Point, clearance: f64) -> bool {
        if self.is_box {
            return self.bounds.contains(point);
        }
        match self.set.locate(point, clearance / 16.0) {
            Membership::In => true,
            Membership::Out => false,
            // The point is on a face that is no part of the outline, such as a seam within a union.
            Membership::Unsure => self.set.locate(&(point + clearance / 2.0 * self.askew()), 0.0) == Membership::In,
        }
    }

    /// The patches of the outline, or their facets, that may meet a box.
    pub(crate) fn patches_near(&self, place: &Bounds) -> Vec<&Patch> {
        let index = self.index.get_or_init(|| Index::new(self.outline.iter().map(Surface::bounds)));
        let mut patches = Vec::new();
        index.near(*place).for_each(|i| self.outline[i].patch.gather(place, &mut patches));
        patches
    }

    fn askew(&self) -> Point {
        Point::from_fn(|axis, _| if axis < self.bounds.dimension { ASKEW[axis] } else { 0.0 })
    }
}

fn is_on_side(surface: &Surface, bounds: &Bounds) -> bool {
    surface.as_box().is_some_and(|(flat, normal)| {
        let axis = normal.iamax();
        bounds.interval(axis).contains(&flat.lower[axis])
    })
}

impl fmt::Debug for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut region = formatter.debug_struct("Region");
        region.field("bounds", &self.bounds).field("volume", &self.volume).finish_non_exhaustive()
    }
}
