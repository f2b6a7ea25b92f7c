//! Pieces of a curved face, and of a flat one that is not cut into rectangles or triangles.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;

use super::{Carrier, Hold, Patch, Slicer};
use crate::numerics::{divide, gauss, intervals, lerp, look_up, pick};
use crate::primitive::{Location, Primitive};
use crate::{Bounds, Point};

/// Quadrature panels between two critical heights.
const PANELS: usize = 16;
/// Of a whole face, since a mesh gives hundreds of critical heights.
const MOST_PANELS: usize = 1024;

/// Some of the cells into which solids cut one face.
#[derive(Clone)]
pub(crate) struct Trimmed {
    slicer: Arc<Slicer>,
    cells: Vec<Arc<Cell>>,
    /// How many cells the whole face has.
    cell_count: usize,
}

/// All of a face that the same cutters hold.
#[derive(Default)]
struct Cell {
    holders: Vec<(usize, Hold)>,
    /// The height and position of the middle of the span with the most area, and that area.
    sample: ([f64; 2], f64),
    /// Ranges of height, each around one quadrature node.
    strips: Vec<[f64; 2]>,
    /// Zero, and then the area up to the end of each strip.
    areas: Vec<f64>,
    /// The integral of the normal.
    vector_area: Point,
    /// The range of the bands that the cell has a part in.
    heights: [f64; 2],
}

impl Cell {
    fn area(&self) -> f64 {
        self.areas[self.strips.len()]
    }

    /// Whether it is too narrow, along the slices or across them, to be told from its edge.
    fn is_sliver(&self, tolerance: f64) -> bool {
        let height: f64 = self.strips.iter().copied().map(width).sum();
        height.min(self.area() / height) <= 4.0 * tolerance
    }
}

impl Trimmed {
    /// One piece for each cell of the face.
    pub(crate) fn cells(slicer: Slicer) -> Vec<Self> {
        let heights = slicer.critical_heights();
        let mut cells = BTreeMap::new();
        let panels = if slicer.is_simple() { PANELS } else { (MOST_PANELS / heights.len()).clamp(2, PANELS) };
        for band in intervals(&heights) {
            for (height, strip) in strips(band, panels) {
                let slice = slicer.carrier.slice(height);
                let thickness = width(strip);
                for span in slicer.spans(&slice) {
                    let cell = cells.entry(span.holders).or_insert_with_key(|holders| Cell {
                        holders: holders.clone(),
                        areas: vec![0.0],
                        heights: band,
                        ..Cell::default()
                    });
                    let area = slicer.carrier.scale() * thickness * width(span.positions);
                    if cell.strips.last() != Some(&strip) {
                        cell.areas.push(cell.area());
                        cell.strips.push(strip);
                    }
                    cell.areas[cell.strips.len()] += area;
                    cell.vector_area += thickness * slice.vector_area(span.positions);
                    cell.heights[1] = band[1];
                    if area >= cell.sample.1 {
                        cell.sample = ([height, lerp(span.positions, 0.5)], area);
                    }
                }
            }
        }
        cells.retain(|_, cell| !cell.is_sliver(slicer.tolerance));
        let slicer = Arc::new(slicer);
        let cell_count = cells.len();
        let piece = |cell| Self { slicer: slicer.clone(), cells: vec![Arc::new(cell)], cell_count };
        cells.into_values().map(piece).collect()
    }

    /// A point of the first cell, the normal there, and the cutters that hold that cell.
    pub(crate) fn sample(&self) -> ((Point, Point), &[(usize, Hold)]) {
        let cell = &self.cells[0];
        let [height, position] = cell.sample.0;
        (self.slicer.carrier.slice(height).at(position), &cell.holders)
    }

    /// A plain rectangle or triangle if nothing of one is missing.
    pub(crate) fn into_patch(self) -> Patch {
        match (self.slicer.carrier, self.cells.len() == self.cell_count) {
            (Carrier::Rectangle { bounds, axis }, true) => Patch::Aligned { bounds, axis },
            (Carrier::Triangle(triangle), true) => Patch::Triangle(triangle),
            _ => Patch::Trimmed(self),
        }
    }

    pub(super) fn join(&self, other: &Self) -> Option<Self> {
        Arc::ptr_eq(&self.slicer, &other.slicer)
            .then(|| Self { cells: [&self.cells[..], &other.cells].concat(), ..self.clone() })
    }

    pub(super) fn area(&self) -> f64 {
        self.cells.iter().map(|cell| cell.area()).sum()
    }

    pub(super) fn bounds(&self) -> Bounds {
        let bounds = |cell: &Arc<Cell>| self.slicer.carrier.bounds_between(cell.heights);
        self.cells.iter().map(bounds).fold(bounds(&self.cells[0]), Bounds::union)
    }

    pub(super) fn flux(&self, origin: &Point) -> f64 {
        let vector_area: Point = self.cells.iter().map(|cell| cell.vector_area).sum();
        self.slicer.carrier.flux(origin, self.area(), &vector_area)
    }

    /// The first fraction picks a cell and a height by area, the second a place on that slice.
    pub(super) fn at(&self, [first, second]: [f64; 2]) -> Option<(Point, Point)> {
        let (cell, fraction) = pick(&self.cells, |cell| cell.area(), first)?;
        let (strip, fraction) = look_up(&cell.areas, fraction * cell.area());
        let slice = self.slicer.carrier.slice(lerp(cell.strips[strip], fraction));
        let mut spans = self.slicer.spans(&slice);
        spans.retain(|span| span.holders == cell.holders);
        let (span, fraction) = pick(&spans, |span| width(span.positions), second)?;
        Some(slice.at(lerp(span.positions, fraction)))
    }

    pub(crate) fn carrier(&self) -> &Carrier {
        &self.slicer.carrier
    }

    pub(crate) fn cutters(&self) -> impl Iterator<Item = &Primitive> {
        self.slicer.cutters.iter().map(|(_, cutter)| cutter)
    }

    pub(crate) fn tolerance(&self) -> f64 {
        self.slicer.tolerance
    }

    /// Whether a point, at which the face has this normal, belongs to one of the cells.
    ///
    /// A point on a cutter's face that crosses or grazes this one is on an edge, and counts if `with_edges` is set.
    /// Unlike `touches`, this tells apart the cells of a face that coincides with a cutter's.
    pub(crate) fn covers(&self, point: &Point, normal: &Point, with_edges: bool) -> bool {
        let Slicer { carrier, cutters, tolerance } = &*self.slicer;
        if !carrier.touches(point, *tolerance) {
            return false;
        }
        let mut holds = Vec::new();
        for (id, cutter) in cutters {
            match cutter.locate(point, *tolerance) {
                Location::Inside => holds.push((*id, Some(Hold::Inside))),
                Location::Outside => holds.push((*id, None)),
                Location::On(outward) => match Hold::along(&outward, normal) {
                    Some(hold) if self.slicer.coincides(cutter, &outward, normal) => holds.push((*id, Some(hold))),
                    _ if with_edges => {}
                    _ => return false,
                },
            }
        }
        self.cells.iter().any(|cell| {
            let held_by = |id| cell.holders.iter().find(|(holder, _)| *holder == id).map(|(_, hold)| *hold);
            holds.iter().all(|&(id, hold)| held_by(id) == hold)
        })
    }

    pub(super) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        let holds = |cell: &Arc<Cell>| {
            self.slicer.cutters.iter().all(|(id, cutter)| match cutter.locate(point, tolerance) {
                Location::On(_) => true,
                Location::Inside => cell.holders.contains(&(*id, Hold::Inside)),
                Location::Outside => cell.holders.iter().all(|(holder, _)| holder != id),
            })
        };
        self.slicer.carrier.touches(point, tolerance) && self.cells.iter().any(holds)
    }
}

/// Quadrature nodes in a band of heights, each with a strip as thick as its weight.
///
/// Widths behave like square roots at critical heights; substituting a cosine makes them smooth.
fn strips(band: [f64; 2], panels: usize) -> impl Iterator<Item = (f64, [f64; 2])> {
    let mut reached = 0.0;
    divide([0.0, PI], panels).flat_map(gauss).map(move |(angle, weight)| {
        let start = reached;
        reached += weight * angle.sin() / 2.0;
        (lerp(band, (1.0 - angle.cos()) / 2.0), [start, reached].map(|end| lerp(band, end)))
    })
}

fn width([start, end]: [f64; 2]) -> f64 {
    end - start
}
