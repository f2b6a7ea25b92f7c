//! Rules over the two outer axes of a box in space, for integrands that are smooth except at known curves.

use super::bands::{self, Band, Node};
use super::cut::PROBE;
use super::shell::Shell;
use super::trimmed::TrimmedFace;
use super::window::Window;
use super::wire::{Wire, loose_ends};
use crate::Point;
use crate::numerics::{intervals, lerp, partition};

/// The most nodes along the outer axis and along the middle one, as multiples of those in one band.
const OUTER_MULTIPLE: usize = 3;
const MIDDLE_MULTIPLE: usize = 2;
/// Of too many breaks, those at the longest level edges are kept: this many, down to this fraction of the box's width.
const MOST_STEPS: usize = 7;
const SHORTEST_STEP: f64 = 0.05;
/// With more bands than this, finding the empty ones costs more than it saves.
const MOST_TESTED: usize = 64;

/// What lies along the rays in one plane across the outer axis.
pub(super) trait Layer {
    /// Whether anything is integrated along the ray from this point.
    fn is_occupied(&self, foot: &Point) -> bool;
}

/// A box that is cut into layers across its `outer` axis, and each layer into rays side by side along the `middle` axis.
pub(super) struct Sweep {
    window: Window,
    pub outer: usize,
    pub middle: usize,
    /// Rays run along this axis.
    pub inner: usize,
    /// The curves across which the integral along a ray is not smooth.
    wires: Vec<Wire>,
    /// The whole silhouettes of curved faces, at which that integral behaves like a square root.
    silhouettes: Vec<Wire>,
    /// The sine of the turn up to which a chain of straight wires counts as smooth.
    pub greatest_sine: f64,
}

impl Sweep {
    /// `tilt` has the mean size of each component of the faces' normals. Rays run as nearly across them as they can.
    pub(super) fn new(window: Window, tilt: Point) -> Self {
        let mut axes = [0, 1, 2];
        let rank = |axis: usize| if window.bounds.is_flat(axis) { -1.0 } else { tilt[axis] };
        axes.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        let [outer, middle, inner] = axes;
        Self { window, outer, middle, inner, wires: Vec::new(), silhouettes: Vec::new(), greatest_sine: 1e-9 }
    }

    pub(super) fn add_wires(&mut self, wires: impl IntoIterator<Item = Wire>) {
        let gap = self.window.gap(self.middle);
        let [lower, upper] = self.window.bounds.interval(self.middle);
        // Seen along the rays, a wire in one of the sides across the middle axis is part of the box's own edge.
        let is_inside = |wire: &Wire| {
            let [least, most] = wire.interval(self.middle);
            lower + gap < most && least < upper - gap
        };
        self.wires.extend(wires.into_iter().filter(is_inside));
    }

    pub(super) fn add_face(&mut self, face: &TrimmedFace) {
        self.add_wires(face.edges.iter().cloned().chain(face.silhouette(self.inner)));
        if !matches!(face.shell, Shell::Plane(_)) {
            self.silhouettes.extend(face.shell.silhouette(self.inner, &face.place));
        }
    }

    /// Calls `visit` with the layer, the foot and the weight of every ray. The feet lie in the box's lower side.
    pub(super) fn run<L: Layer>(
        &self,
        count: usize,
        layer_at: impl Fn(f64) -> L,
        mut visit: impl FnMut(&L, &Point, f64),
    ) {
        for (height, thickness) in self.outer_nodes(count, &layer_at) {
            let layer = layer_at(height);
            let crossings = self.silhouettes.iter().flat_map(|wire| wire.crossings(self.outer, height, 0.0));
            let branch_points = Vec::from_iter(crossings.map(|point| point[self.middle]));
            // A section has only this one layer, so it can afford more rays.
            let multiple = if self.is_section() { 3 * MIDDLE_MULTIPLE } else { MIDDLE_MULTIPLE };
            for (position, width) in bands::spread(&self.bands(height, &layer), &branch_points, count, multiple) {
                visit(&layer, &self.foot(height, position), thickness * width);
            }
        }
    }

    fn is_section(&self) -> bool {
        self.window.bounds.is_flat(self.outer)
    }

    fn outer_nodes<L: Layer>(&self, count: usize, layer_at: &impl Fn(f64) -> L) -> Vec<Node> {
        let range = self.window.bounds.interval(self.outer);
        if self.is_section() {
            return vec![(range[0], 1.0)];
        }
        let gap = self.window.gap(self.outer);
        let breaks = loose_ends(&Vec::from_iter(&self.wires), self.outer, gap, self.greatest_sine);
        let bands =
            occupied(&partition(range, breaks, gap), |height| !self.bands(height, &layer_at(height)).is_empty());
        let mut branch_points = Vec::new();
        for wire in self.wires.iter().filter(|wire| bands::width(wire.interval(self.outer)) > gap) {
            branch_points.extend(wire.branch_points(self.outer));
        }
        for wire in &self.silhouettes {
            branch_points.extend(wire.branch_points(self.outer));
            // The silhouette of a tube can lie within one layer.
            if wire.is_straight() && bands::width(wire.interval(self.outer)) <= gap {
                branch_points.push(wire.ends[0][self.outer]);
            }
        }
        if bands.len() <= bands::most_bands(count, OUTER_MULTIPLE) {
            return bands::spread(&bands, &branch_points, count, OUTER_MULTIPLE);
        }
        let steps = self.steps();
        let split = |band| Vec::from_iter(intervals(&partition(band, steps.iter().copied(), gap)));
        let bands = Vec::from_iter(bands::join(bands).into_iter().flat_map(split));
        bands::spread_coarsely(&bands, &branch_points, count, OUTER_MULTIPLE)
    }

    /// The heights at which the integral over a layer may jump or bend sharply: those of edges that lie in a layer.
    fn steps(&self) -> Vec<f64> {
        let is_level = |wire: &&Wire| bands::width(wire.interval(self.outer)) <= self.window.gap(self.outer);
        let mut level = Vec::from_iter(self.wires.iter().filter(is_level));
        level.sort_by(|a, b| a.ends[0][self.outer].total_cmp(&b.ends[0][self.outer]));
        let layers =
            level.chunk_by(|a, b| b.ends[0][self.outer] - a.ends[0][self.outer] <= self.window.gap(self.outer));
        let length = |wires: &[&Wire]| wires.iter().map(|wire| bands::width(wire.interval(self.middle))).sum::<f64>();
        let mut steps = Vec::from_iter(layers.map(|wires| (length(wires), wires[0].ends[0][self.outer])));
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shortest = SHORTEST_STEP * self.window.bounds.extent(self.middle);
        steps.into_iter().take(MOST_STEPS).filter(|step| step.0 > shortest).map(|(_, height)| height).collect()
    }

    /// The bands along the middle axis in one layer.
    fn bands(&self, height: f64, layer: &impl Layer) -> Vec<Band> {
        let slack = if self.is_section() { self.window.least_margin() } else { 0.0 };
        // Where a wire lies in the layer, only the ends of its whole chain matter, and other wires end there.
        let wires = self.wires.iter().filter(|wire| bands::width(wire.interval(self.outer)) > slack / 2.0);
        let breaks = wires.flat_map(|wire| wire.crossings(self.outer, height, slack)).map(|point| point[self.middle]);
        let breaks = partition(self.window.bounds.interval(self.middle), breaks, self.window.gap(self.middle));
        occupied(&breaks, |position| layer.is_occupied(&self.foot(height, position)))
    }

    fn foot(&self, height: f64, position: f64) -> Point {
        let mut foot = self.window.bounds.lower;
        foot[self.outer] = height;
        foot[self.middle] = position;
        foot
    }
}

/// The bands between breaks, less those that are found to be empty.
pub(super) fn occupied(breaks: &[f64], is_occupied: impl Fn(f64) -> bool) -> Vec<Band> {
    intervals(breaks).filter(|&band| breaks.len() > MOST_TESTED || is_occupied(lerp(band, PROBE[0]))).collect()
}
