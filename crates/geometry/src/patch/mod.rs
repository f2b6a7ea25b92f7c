//! The geometry of a piece of a face.

mod carrier;
mod heights;
mod rectangles;
mod sheet;
mod slices;
mod trimmed;

use std::f64::consts::TAU;
use std::sync::Arc;

pub(crate) use carrier::Carrier;
pub(crate) use rectangles::merge_rectangles;
use sheet::Sheet;
pub(crate) use slices::{Hold, Slicer, radical_plane};
pub(crate) use trimmed::Trimmed;

use crate::numerics::{lerp, pick};
use crate::primitive::{Polar, Segment, Triangle};
use crate::{Bounds, Point};

/// Where along a curve to test it against a solid, in order. Between crossings a curve can still
/// touch the solid, but hardly at all three of these.
pub(crate) const PROBES: [f64; 3] = [0.5, 0.271, 0.814];

#[derive(Clone)]
pub(crate) enum Patch {
    /// A point, segment or rectangle whose normal is the positive direction of `axis`.
    Aligned {
        bounds: Bounds,
        axis: usize,
    },
    Slanted(Segment),
    /// Anticlockwise, and at most one lap.
    Arc {
        curve: Arc<Polar>,
        angles: [f64; 2],
    },
    Trimmed(Trimmed),
    Triangle(Triangle),
    /// In the plane, one chain of edges.
    Sheets(Vec<Arc<Sheet>>),
}

impl Patch {
    pub(crate) fn straight(segment: Segment) -> Self {
        let bounds = segment.bounds();
        match (0..2).find(|&axis| bounds.is_flat(axis)) {
            Some(axis) => Self::Aligned { bounds, axis },
            None => Self::Slanted(segment),
        }
    }

    /// Needs at least one patch.
    pub(crate) fn sheet(patches: Vec<Self>) -> Self {
        Self::Sheets(vec![Arc::new(Sheet::new(patches))])
    }

    pub(crate) fn measure(&self) -> f64 {
        match self {
            Self::Aligned { bounds, .. } => bounds.measure(),
            Self::Slanted(segment) => segment.length(),
            Self::Arc { curve, angles } => curve.length_to(angles[1]) - curve.length_to(angles[0]),
            Self::Trimmed(trimmed) => trimmed.area(),
            Self::Triangle(triangle) => triangle.area(),
            Self::Sheets(sheets) => sheets.iter().map(|sheet| sheet.measure()).sum(),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        match self {
            Self::Aligned { bounds, .. } => *bounds,
            Self::Slanted(segment) => segment.bounds(),
            Self::Arc { curve, angles } => curve.arc_bounds(*angles),
            Self::Trimmed(trimmed) => trimmed.bounds(),
            Self::Triangle(triangle) => triangle.bounds(),
            Self::Sheets(sheets) => sheets.iter().map(|sheet| sheet.bounds).fold(sheets[0].bounds, Bounds::union),
        }
    }

    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Aligned { bounds, .. } => bounds.dimension,
            Self::Slanted(_) | Self::Arc { .. } => 2,
            Self::Trimmed(_) | Self::Triangle(_) => 3,
            Self::Sheets(sheets) => sheets[0].bounds.dimension,
        }
    }

    /// A point and its normal. Equal parts of the unit square map to equal measures.
    pub(crate) fn at(&self, fractions: [f64; 2]) -> Option<(Point, Point)> {
        match self {
            Self::Aligned { bounds, axis } => Some((bounds.at(&fractions), Point::ith(*axis, 1.0))),
            Self::Slanted(segment) => Some((segment.at(fractions[0]), segment.normal)),
            Self::Arc { curve, angles } => {
                let length = lerp(angles.map(|angle| curve.length_to(angle)), fractions[0]);
                Some(curve.at(curve.angle_at(length).max(angles[0]).min(angles[1])))
            }
            Self::Trimmed(trimmed) => trimmed.at(fractions),
            Self::Triangle(triangle) => Some((triangle.at(fractions), triangle.normal)),
            Self::Sheets(sheets) => {
                let (sheet, fraction) = pick(sheets, |sheet| sheet.measure(), fractions[0])?;
                sheet.at([fraction, fractions[1]])
            }
        }
    }

    /// The integral of `(x - origin) · n`.
    pub(crate) fn flux(&self, origin: &Point) -> f64 {
        match self {
            Self::Aligned { bounds, axis } => (bounds.lower - origin)[*axis] * bounds.measure(),
            Self::Slanted(segment) => -segment.across(origin) * segment.length(),
            Self::Arc { curve, angles } => curve.flux(*angles, origin),
            Self::Trimmed(trimmed) => trimmed.flux(origin),
            Self::Triangle(triangle) => -triangle.plane().across(origin) * triangle.area(),
            Self::Sheets(sheets) => sheets.iter().map(|sheet| sheet.flux(origin)).sum(),
        }
    }

    pub(crate) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        match self {
            Self::Aligned { bounds, .. } => bounds.grown(tolerance).contains(point),
            Self::Slanted(segment) => segment.distance(point) <= tolerance,
            Self::Arc { curve, angles } => {
                let within = (curve.angle_of(point) - angles[0]).rem_euclid(TAU) <= angles[1] - angles[0];
                (within && curve.distance(point).abs() <= tolerance)
                    || angles.iter().any(|&end| (curve.at(end).0 - point).norm() <= tolerance)
            }
            Self::Trimmed(trimmed) => trimmed.touches(point, tolerance),
            Self::Triangle(triangle) => triangle.touches(point, tolerance),
            Self::Sheets(sheets) => sheets.iter().any(|sheet| sheet.touches(point, tolerance)),
        }
    }

    /// Appends the patches that may meet a box: this one itself, or those of its facets that do, in order.
    pub(crate) fn gather<'a>(&'a self, place: &Bounds, found: &mut Vec<&'a Self>) {
        match self {
            Self::Sheets(sheets) => sheets.iter().for_each(|sheet| found.extend(sheet.near(*place))),
            _ => found.push(self),
        }
    }

    /// This patch and `next` as one, if `next` continues it on the same face. Aligned patches are
    /// left to `merge_rectangles`.
    pub(crate) fn join(&self, next: &Self) -> Option<Self> {
        match (self, next) {
            (Self::Slanted(a), Self::Slanted(b)) if a.end == b.start && a.normal == b.normal => {
                Some(Self::Slanted(Segment { end: b.end, ..*a }))
            }
            (Self::Arc { curve, angles: a }, Self::Arc { curve: other, angles: b }) if Arc::ptr_eq(curve, other) => {
                let lap = [0.0, TAU].into_iter().find(|lap| (b[0] + lap - a[1]).abs() < 1e-14)?;
                Some(Self::Arc { curve: curve.clone(), angles: [a[0], b[1] + lap] })
            }
            (Self::Trimmed(a), Self::Trimmed(b)) => a.join(b).map(Trimmed::into_patch),
            (Self::Sheets(a), Self::Sheets(b)) if self.dimension() == 3 => Some(Self::Sheets([&a[..], b].concat())),
            _ => None,
        }
    }
}
