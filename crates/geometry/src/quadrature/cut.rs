//! The parts of a region's outline that cut a box, and the space that they leave to the region.

use super::facet::Facet;
use super::shell::Shell;
use super::trimmed::TrimmedFace;
use super::window::Window;
use super::wire::Wire;
use super::{CORNER_COSINE, Clip};
use crate::patch::Patch;
use crate::{Bounds, Point, Region};

/// Fractions of the way across a box to a point that is unlikely to lie on a seam or a point of contact.
pub(super) const PROBE: [f64; 3] = [0.47, 0.53, 0.41];

/// A box, with the parts of a region's outline that pass through it.
pub(super) struct Cut<'a> {
    pub region: &'a Region,
    /// The box, cut down to the region's bounds.
    pub window: Window,
    /// The outline on a line, where a wire is a single point, or in the plane.
    pub wires: Vec<Wire>,
    /// The rectangles and triangles of the outline in space.
    pub facets: Vec<Facet>,
    /// The rest of the outline in space.
    pub faces: Vec<TrimmedFace<'a>>,
    /// How far to step off a seam, or off a flat box to see what lies on its two sides.
    pub clearance: f64,
    /// The patches that all those are parts of.
    patches: Vec<&'a Patch>,
}

impl<'a> Cut<'a> {
    /// `None` if the box at most touches the region's bounds.
    pub(super) fn new(region: &'a Region, cell: &Bounds) -> Option<Self> {
        let whole = Window { bounds: *cell, tolerance: region.tolerance };
        let window = Window { bounds: cell.intersection(region.bounds())?, ..whole };
        if cell.open_axes().any(|axis| window.bounds.extent(axis) <= whole.margin(axis)) {
            return None;
        }
        // The outline is clipped to `place`, and cuts the box only if it reaches `core`.
        let (place, core) = match window.flat_axis() {
            Some(axis) => (window.widened(axis), window.widened(axis)),
            None => (window.bounds, window.core()),
        };
        let mut patches = region.patches_near(&core);
        patches.retain(|patch| passes_through(patch, &core));
        let mut cut = Self {
            region,
            window,
            wires: Vec::new(),
            facets: Vec::new(),
            faces: Vec::new(),
            clearance: window.negligible(),
            patches: vec![],
        };
        for patch in &patches {
            match patch {
                Patch::Trimmed(trimmed) => cut.faces.extend(TrimmedFace::new(trimmed, &place)),
                _ if cell.dimension == 3 => {
                    cut.facets.extend(Facet::new(patch).and_then(|whole| whole.clipped(&place)))
                }
                _ => {
                    let wires = wires_of(patch).into_iter().filter(|wire| wire.clone().clipped(&core).is_some());
                    cut.wires.extend(wires.filter_map(|wire| wire.clipped(&place)));
                }
            }
        }
        cut.patches = patches;
        if window.flat_axis().is_some_and(|axis| cut.runs_along(axis)) {
            cut.clearance = window.least_margin();
        }
        Some(cut)
    }

    /// Whether a part of the outline may lie in the plane of a flat box.
    fn runs_along(&self, flat_axis: usize) -> bool {
        let is_level = |normal: &Point| normal[flat_axis].abs() > CORNER_COSINE;
        self.wires.iter().any(|wire| wire.chord()[flat_axis].abs() <= self.window.margin(flat_axis) / 2.0)
            || self.facets.iter().any(|facet| is_level(&facet.normal))
            || self.faces.iter().any(|face| matches!(face.shell, Shell::Plane(plane) if is_level(&plane.normal)))
    }

    pub(super) fn is_uncut(&self) -> bool {
        self.patches.is_empty()
    }

    /// Whether the region holds a point that is clear of the outline. In a flat box, it must hold both sides.
    pub(super) fn holds(&self, point: &Point) -> bool {
        let clearance = self.clearance;
        let Some(axis) = self.window.flat_axis() else { return self.region.holds(point, clearance) };
        [-clearance, clearance].iter().all(|&step| self.region.holds(&(point + Point::ith(axis, step)), clearance))
    }

    /// The tight box around the region's part in the box. The region's extremes lie on its outline or at corners of the box.
    pub(super) fn clip(&self) -> Option<Clip> {
        let cell = self.window.bounds;
        if self.is_uncut() {
            return self.holds(&cell.at(&PROBE)).then_some(Clip { bounds: cell, is_full: true });
        }
        let core = self.window.core();
        let corners = (0..1_u8 << cell.dimension).map(|bits| [0, 1, 2].map(|axis| f64::from(bits >> axis & 1)));
        let corners = corners.filter(|corner| self.holds(&core.at(corner))).map(|corner| cell.at(&corner));
        let points = corners
            .chain(self.wires.iter().flat_map(|wire| wire.ends))
            .chain(self.facets.iter().flat_map(|facet| facet.corners.iter().copied()))
            .chain(self.faces.iter().flat_map(TrimmedFace::extremes));
        let bounds = Bounds::hull(points, cell.dimension)?.intersection(cell)?;
        if (0..cell.dimension).any(|axis| bounds.extent(axis) <= self.window.margin(axis)) {
            return None;
        }
        let core = Window { bounds, ..self.window }.core();
        Some(Clip { bounds, is_full: !self.patches.iter().any(|patch| passes_through(patch, &core)) })
    }
}

fn passes_through(patch: &Patch, bounds: &Bounds) -> bool {
    match patch {
        Patch::Aligned { bounds: face, .. } => face.meets(bounds),
        Patch::Trimmed(trimmed) => TrimmedFace::new(trimmed, bounds).is_some(),
        Patch::Triangle(triangle) => {
            triangle.corners.iter().any(|corner| bounds.contains(corner))
                || Facet::new(patch).and_then(|facet| facet.clipped(bounds)).is_some()
        }
        _ => wires_of(patch).into_iter().any(|wire| wire.clipped(bounds).is_some()),
    }
}

/// The wires of a patch on a line or in the plane.
fn wires_of(patch: &Patch) -> Vec<Wire> {
    match patch {
        Patch::Aligned { bounds, .. } => vec![Wire::straight([bounds.lower, bounds.upper])],
        Patch::Slanted(edge) => vec![Wire::straight([edge.start, edge.end])],
        Patch::Arc { curve, angles } => Wire::arc(curve, *angles),
        Patch::Trimmed(_) | Patch::Triangle(_) | Patch::Sheets(_) => Vec::new(),
    }
}
