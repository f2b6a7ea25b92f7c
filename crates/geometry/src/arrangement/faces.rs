//! Cutting the faces of boxes, balls and cylinders in space, and the ends of intervals.

use super::{Arrangement, Piece};
use crate::patch::{Carrier, Patch, Slicer, Trimmed};
use crate::primitive::{Ball, Cylinder, Location, Primitive};
use crate::{Bounds, Point};

impl Arrangement<'_> {
    pub(super) fn cut_cuboid(&self, cuboid: &Bounds) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for axis in 0..cuboid.dimension {
            let mut pending = cuboid.interval(axis).map(|end| cuboid.with_interval(axis, [end; 2])).to_vec();
            while let Some(rectangle) = pending.pop() {
                match self.halve(&rectangle) {
                    Some(halves) => pending.extend(halves),
                    None => pieces.extend(self.cut_rectangle(rectangle, axis)),
                }
            }
        }
        pieces
    }

    pub(super) fn cut_sphere(&self, ball: &Ball) -> Vec<Piece> {
        let coincides = |other: &Primitive| {
            matches!(other, Primitive::Ball(other) if
                (other.center - ball.center).norm() + (other.radius - ball.radius).abs() <= self.scene.resolution())
        };
        let (same, cutters): (Vec<_>, Vec<_>) =
            self.near(ball.bounds()).into_iter().partition(|(_, other)| coincides(other));
        self.trim(Carrier::Sphere(*ball), &cutters, |normal| {
            same.iter().map(|(id, _)| (*id, Location::On(normal))).collect()
        })
    }

    pub(super) fn cut_cylinder(&self, id: usize, cylinder: &Cylinder) -> Vec<Piece> {
        let cut = |face: Carrier| {
            let mut cutters = self.near(face.bounds());
            cutters.retain(|(other, _)| *other != id);
            self.trim(face, &cutters, |normal| vec![(id, Location::On(normal))])
        };
        [Carrier::Wall(*cylinder), Carrier::Cap(*cylinder, 0), Carrier::Cap(*cylinder, 1)]
            .into_iter()
            .flat_map(cut)
            .collect()
    }

    /// Splits a rectangle along the most central edge of a box that runs through it, if any does.
    fn halve(&self, rectangle: &Bounds) -> Option<[Bounds; 2]> {
        let mut cuts = Vec::new();
        for (_, other) in self.near(*rectangle) {
            let Primitive::Cuboid(other) = other else { continue };
            let shared = rectangle.intersection(*other);
            let Some(shared) = shared.filter(|shared| shared.open_axes().eq(rectangle.open_axes())) else {
                continue;
            };
            for axis in rectangle.open_axes() {
                let ends = shared.interval(axis).into_iter();
                cuts.extend(ends.filter(|end| !rectangle.interval(axis).contains(end)).map(|end| (axis, end)));
            }
        }
        let off_centre = |&(axis, cut): &(usize, f64)| (cut - rectangle.center()[axis]).abs() / rectangle.extent(axis);
        let (axis, cut) = cuts.into_iter().min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))?;
        let [lower, upper] = rectangle.interval(axis);
        Some([[lower, cut], [cut, upper]].map(|half| rectangle.with_interval(axis, half)))
    }

    /// The pieces of a rectangle that no box has an edge in.
    fn cut_rectangle(&self, bounds: Bounds, axis: usize) -> Vec<Piece> {
        let (boxes, cutters): (Vec<_>, Vec<_>) =
            self.near(bounds).into_iter().partition(|(_, other)| matches!(other, Primitive::Cuboid(_)));
        let locate = |(id, other): &(usize, &Primitive)| (*id, other.locate(&bounds.center(), self.scene.tolerance));
        let locations: Vec<_> = boxes.iter().map(locate).collect();
        if cutters.is_empty() {
            let sample = (bounds.center(), Point::ith(axis, 1.0));
            return vec![Piece::new(Patch::Aligned { bounds, axis }, sample, locations)];
        }
        self.trim(Carrier::Rectangle { bounds, axis }, &cutters, |_| locations.clone())
    }

    /// Cuts a face into cells. `others` locates the remaining primitives, given the face's normal.
    fn trim(
        &self,
        carrier: Carrier,
        cutters: &[(usize, &Primitive)],
        others: impl Fn(Point) -> Vec<(usize, Location)>,
    ) -> Vec<Piece> {
        let cutters = cutters.iter().map(|&(id, cutter)| (id, cutter.clone())).collect();
        let piece = |cell: Trimmed| {
            let (sample, holders) = cell.sample();
            let mut locations = others(sample.1);
            locations.extend(holders.iter().map(|&(id, hold)| (id, hold.location(sample.1))));
            Piece::new(cell.into_patch(), sample, locations)
        };
        let slicer = Slicer { carrier, cutters, tolerance: self.scene.tolerance };
        Trimmed::cells(slicer).into_iter().map(piece).collect()
    }
}
