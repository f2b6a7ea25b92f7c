//! Pieces of a sphere, and of a rectangle that balls cut.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;

use super::{Carrier, Patch, Slicer};
use crate::numerics::{divide, gauss, intervals, lerp, look_up};
use crate::primitive::Location;
use crate::{Bounds, Point};

/// Quadrature panels between two critical heights.
const PANELS: usize = 16;

/// Some of the cells into which solids cut one face.
#[derive(Clone)]
pub(crate) struct Trimmed {
    slicer: Arc<Slicer>,
    cells: Vec<Arc<Cell>>,
    /// How many cells the whole face has.
    cell_count: usize,
}

/// All of a face that lies inside the same cutters.
#[derive(Default)]
struct Cell {
    inside: Vec<usize>,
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
}

impl Trimmed {
    /// One piece for each cell of the face.
    pub(crate) fn cells(slicer: Slicer) -> Vec<Self> {
        let mut cells = BTreeMap::new();
        for band in intervals(&slicer.critical_heights()) {
            for (height, strip) in strips(band) {
                let thickness = strip[1] - strip[0];
                for span in slicer.spans(height) {
                    let cell = cells.entry(span.inside).or_insert_with_key(|inside| Cell {
                        inside: inside.clone(),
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
                    cell.vector_area += thickness * slicer.carrier.vector_area(height, span.positions);
                    cell.heights[1] = band[1];
                    if area >= cell.sample.1 {
                        cell.sample = ([height, lerp(span.positions, 0.5)], area);
                    }
                }
            }
        }
        let (slicer, cell_count) = (Arc::new(slicer), cells.len());
        let piece = |cell| Self { slicer: slicer.clone(), cells: vec![Arc::new(cell)], cell_count };
        cells.into_values().map(piece).collect()
    }

    /// A point of the first cell, the normal there, and the cutters that hold that cell.
    pub(crate) fn sample(&self) -> ((Point, Point), &[usize]) {
        let cell = &self.cells[0];
        let [height, position] = cell.sample.0;
        (self.slicer.carrier.at(height, position), &cell.inside)
    }

    /// A plain rectangle if nothing of one is missing.
    pub(crate) fn into_patch(self) -> Patch {
        match self.slicer.carrier {
            Carrier::Rectangle { bounds, axis } if self.cells.len() == self.cell_count => {
                Patch::Aligned { bounds, axis }
            }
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
        let carrier = &self.slicer.carrier;
        let bounds = |cell: &Arc<Cell>| carrier.bounds().with_interval(carrier.height_axis(), cell.heights);
        self.cells.iter().map(bounds).fold(bounds(&self.cells[0]), Bounds::union)
    }

    pub(super) fn flux(&self, origin: &Point) -> f64 {
        let vector_area: Point = self.cells.iter().map(|cell| cell.vector_area).sum();
        match self.slicer.carrier {
            Carrier::Rectangle { bounds, .. } => (bounds.lower - origin).dot(&vector_area),
            Carrier::Sphere(ball) => ball.radius * self.area() + (ball.center - origin).dot(&vector_area),
        }
    }

    /// The first fraction picks a cell and a height by area, the second a place on that slice.
    pub(super) fn at(&self, [first, second]: [f64; 2]) -> Option<(Point, Point)> {
        let (cell, fraction) = pick(&self.cells, |cell| cell.area(), first)?;
        let (strip, fraction) = look_up(&cell.areas, fraction * cell.area());
        let height = lerp(cell.strips[strip], fraction);
        let mut spans = self.slicer.spans(height);
        spans.retain(|span| span.inside == cell.inside);
        let (span, fraction) = pick(&spans, |span| width(span.positions), second)?;
        Some(self.slicer.carrier.at(height, lerp(span.positions, fraction)))
    }

    pub(super) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        let holds = |cell: &Arc<Cell>| {
            self.slicer.cutters.iter().all(|(id, cutter)| match cutter.locate(point, tolerance) {
                Location::On(_) => true,
                location => (location == Location::Inside) == cell.inside.contains(id),
            })
        };
        self.slicer.carrier.touches(point, tolerance) && self.cells.iter().any(holds)
    }
}

/// Quadrature nodes in a band of heights, each with a strip as thick as its weight.
///
/// Widths behave like square roots at critical heights; substituting a cosine makes them smooth.
fn strips(band: [f64; 2]) -> impl Iterator<Item = (f64, [f64; 2])> {
    let mut reached = 0.0;
    divide([0.0, PI], PANELS).flat_map(gauss).map(move |(angle, weight)| {
        let start = reached;
        reached += weight * angle.sin() / 2.0;
        (lerp(band, (1.0 - angle.cos()) / 2.0), [start, reached].map(|end| lerp(band, end)))
    })
}

fn width([start, end]: [f64; 2]) -> f64 {
    end - start
}

/// The item at a fraction of the total weight, and the fraction of the way through that item.
fn pick<T>(items: &[T], weight: impl Fn(&T) -> f64, fraction: f64) -> Option<(&T, f64)> {
    let (last, others) = items.split_last()?;
    let mut left = fraction * items.iter().map(&weight).sum::<f64>();
    for item in others {
        if left < weight(item) {
            return Some((item, left / weight(item)));
        }
        left -= weight(item);
    }
    Some((last, (left / weight(last)).min(1.0)))
}
