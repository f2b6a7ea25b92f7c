//! Finding the cell that holds a point.

use nalgebra::Matrix3;
use seamline_geometry::{Bounds, Point};

use crate::element::Element;
use crate::mesh::{Mesh, hull};

/// How far outside its cell a point may be, in the cell's coordinates. It is far more than the gap
/// between a curve and the parabola that stands for it.
const REACH: f64 = 0.01;
/// Newton steps that invert the map of a curved cell, which is nearly affine.
const NEWTON_STEPS: usize = 4;

/// Equal buckets over the mesh, each with the cells that come near it.
pub(crate) struct Locator {
    bounds: Bounds,
    counts: [usize; 3],
    buckets: Vec<Vec<usize>>,
    /// Around each cell, with a margin for its bulge and the reach.
    boxes: Vec<Bounds>,
}

impl Locator {
    pub(crate) fn new(mesh: &Mesh) -> Self {
        let (dimension, cells) = (mesh.element.dimension(), mesh.owners.len());
        let padded = |cell| {
            let tight = hull(dimension, mesh.nodes_of(cell).iter().map(|&node| mesh.points[node]));
            let margin = (tight.upper - tight.lower) / 16.0;
            Bounds { lower: tight.lower - margin, upper: tight.upper + margin, dimension }
        };
        let along = (cells as f64).powf(1.0 / dimension as f64).ceil() as usize;
        let counts = [0, 1, 2].map(|axis| if axis < dimension { along } else { 1 });
        let (bounds, buckets) = (hull(dimension, mesh.points.iter().copied()), vec![vec![]; counts.iter().product()]);
        let mut locator = Self { bounds, counts, buckets, boxes: (0..cells).map(padded).collect() };
        for cell in 0..cells {
            let [low, high] = [locator.boxes[cell].lower, locator.boxes[cell].upper].map(|end| locator.place(&end));
            for k in low[2]..=high[2] {
                for j in low[1]..=high[1] {
                    let row = locator.bucket([0, j, k]);
                    locator.buckets[row + low[0]..=row + high[0]].iter_mut().for_each(|cells| cells.push(cell));
                }
            }
        }
        locator
    }

    /// The cell that a point lies deepest in, and the point's coordinates there.
    pub(crate) fn find(&self, mesh: &Mesh, point: &Point) -> Option<(usize, Point)> {
        let near =
            self.buckets[self.bucket(self.place(point))].iter().filter(|&&cell| self.boxes[cell].contains(point));
        let found = near.filter_map(|&cell| Some((cell, invert(mesh, cell, point)?)));
        let excess = |(_, local): &(usize, Point)| mesh.element.excess(local);
        found.min_by(|a, b| excess(a).total_cmp(&excess(b))).filter(|best| excess(best) <= REACH)
    }

    fn place(&self, point: &Point) -> [usize; 3] {
        [0, 1, 2].map(|axis| {
            let fraction = (point[axis] - self.bounds.lower[axis]) / self.bounds.extent(axis);
            ((fraction * self.counts[axis] as f64) as usize).min(self.counts[axis] - 1)
        })
    }

    fn bucket(&self, [i, j, k]: [usize; 3]) -> usize {
        i + self.counts[0] * (j + self.counts[1] * k)
    }
}

/// A point in a cell's coordinates, or `None` if it is plainly outside.
fn invert(mesh: &Mesh, cell: usize, point: &Point) -> Option<Point> {
    let (element, nodes) = (mesh.element, mesh.nodes_of(cell));
    let origin = mesh.points[nodes[0]];
    let mut edges = Matrix3::identity();
    for axis in 0..element.dimension() {
        edges.set_column(axis, &(mesh.points[nodes[element.axis_node(axis)]] - origin));
    }
    let mut local = edges.try_inverse()? * (point - origin);
    if element.excess(&local) > 0.25 {
        return None;
    }
    if let Element::Triangle = element {
        for _ in 0..NEWTON_STEPS {
            let (image, jacobian) = mesh.map(cell, &element.shapes(&local));
            local += jacobian.try_inverse()? * (point - image);
        }
    }
    Some(local)
}
