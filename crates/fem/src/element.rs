//! Reference cells, with their shape functions and quadrature rules.

use seamline_geometry::Point;

/// The degree of a box's shape functions along each axis.
pub(crate) const DEGREE: usize = 4;
/// The Gauss-Lobatto rule on the unit interval. Its second and fourth points are (1 ± √(3/7))/2.
pub(crate) const LOBATTO: [(f64, f64); DEGREE + 1] = [
    (0.0, 9.0 / 180.0),
    (0.172_673_164_646_011_43, 49.0 / 180.0),
    (0.5, 64.0 / 180.0),
    (0.827_326_835_353_988_6, 49.0 / 180.0),
    (1.0, 9.0 / 180.0),
];
/// The Gauss rule on the unit interval. Its outer points are (1 ± √0.6)/2.
const GAUSS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];
/// Dunavant's rule of degree 4: the repeated barycentric coordinate of three points, and their weight.
const DUNAVANT: [(f64, f64); 2] =
    [(0.445_948_490_915_965, 0.223_381_589_678_011), (0.091_576_213_509_771, 0.109_951_743_655_322)];
const VERTICES: [Point; 3] = [Point::new(0.0, 0.0, 0.0), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0)];

#[derive(Clone, Copy)]
pub(crate) enum Element {
    /// Quadratic. Side `s` runs from vertex `s` to the next, through node `3 + s`.
    Triangle,
    /// A spectral element: its nodes are also its quadrature points, so without mixed derivatives
    /// a node couples only to those in line with it. The first axis varies fastest, and side
    /// `2 * axis + end` is where that coordinate is `end`.
    Box { dimension: usize },
}

/// One node's shape function at a point.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub node: usize,
    pub value: f64,
    pub gradient: Point,
}

impl Element {
    pub(crate) fn dimension(self) -> usize {
        match self {
            Self::Triangle => 2,
            Self::Box { dimension } => dimension,
        }
    }

    pub(crate) fn node_count(self) -> usize {
        match self {
            Self::Triangle => 6,
            Self::Box { dimension } => (DEGREE + 1).pow(dimension as u32),
        }
    }

    pub(crate) fn side_count(self) -> usize {
        match self {
            Self::Triangle => 3,
            Self::Box { dimension } => 2 * dimension,
        }
    }

    /// The position of a node in the reference cell.
    pub(crate) fn node(self, node: usize) -> Point {
        match self {
            Self::Triangle if node < 3 => VERTICES[node],
            Self::Triangle => (VERTICES[node - 3] + VERTICES[(node + 1) % 3]) / 2.0,
            Self::Box { .. } => digits(node).map(|digit| LOBATTO[digit].0).into(),
        }
    }

    /// The node at 1 along an axis. Node 0 is at the origin.
    pub(crate) fn axis_node(self, axis: usize) -> usize {
        match self {
            Self::Triangle => axis + 1,
            Self::Box { .. } => DEGREE * (DEGREE + 1).pow(axis as u32),
        }
    }

    pub(crate) fn side_nodes(self, side: usize) -> Vec<usize> {
        match self {
            Self::Triangle => vec![side, 3 + side, (side + 1) % 3],
            Self::Box { .. } => (0..self.node_count()).filter(|&n| digits(n)[side / 2] == side % 2 * DEGREE).collect(),
        }
    }

    /// A side's outward normal times its measure.
    pub(crate) fn vector_area(self, side: usize) -> Point {
        match self {
            Self::Triangle => (VERTICES[(side + 1) % 3] - VERTICES[side]).cross(&Point::z()),
            Self::Box { .. } => Point::ith(side / 2, [-1.0, 1.0][side % 2]),
        }
    }

    /// Points and weights, on the cell or on a side. On a side the weights sum to 1.
    pub(crate) fn quadrature(self, side: Option<usize>) -> Vec<(Point, f64)> {
        match (self, side) {
            (Self::Triangle, Some(side)) => {
                GAUSS.map(|(t, weight)| (VERTICES[side].lerp(&VERTICES[(side + 1) % 3], t), weight)).to_vec()
            }
            (Self::Triangle, None) => {
                let orbit = |(a, weight): (f64, f64)| {
                    [[a, a], [a, 1.0 - 2.0 * a], [1.0 - 2.0 * a, a]].map(|[x, y]| (Point::new(x, y, 0.0), weight / 2.0))
                };
                DUNAVANT.map(orbit).concat()
            }
            (Self::Box { dimension }, _) => {
                let nodes = side.map_or_else(|| (0..self.node_count()).collect(), |side| self.side_nodes(side));
                let axes = (0..dimension).filter(|&axis| side.is_none_or(|side| side / 2 != axis));
                let weight = |node| axes.clone().map(|axis| LOBATTO[digits(node)[axis]].1).product();
                nodes.into_iter().map(|node| (self.node(node), weight(node))).collect()
            }
        }
    }

    /// All shape functions at a point, in the order of the nodes.
    pub(crate) fn shapes(self, local: &Point) -> Vec<Shape> {
        match self {
            Self::Triangle => triangle_shapes(local),
            Self::Box { dimension } => {
                let along = |axis| if axis < dimension { lagrange(local[axis]) } else { [[1.0, 0.0]; DEGREE + 1] };
                let factors = [0, 1, 2].map(along);
                let shape = |node| {
                    let [i, j, k] = digits(node);
                    let ([x, dx], [y, dy], [z, dz]) = (factors[0][i], factors[1][j], factors[2][k]);
                    Shape { node, value: x * y * z, gradient: Point::new(dx * y * z, x * dy * z, x * y * dz) }
                };
                (0..self.node_count()).map(shape).collect()
            }
        }
    }

    /// How far a point lies outside the reference cell; negative inside.
    pub(crate) fn excess(self, local: &Point) -> f64 {
        match self {
            Self::Triangle => (local.x + local.y - 1.0).max(-local.x).max(-local.y),
            Self::Box { dimension } => local.iter().take(dimension).map(|x| (x - 0.5).abs() - 0.5).fold(-0.5, f64::max),
        }
    }
}

/// The position of a box's node along each axis.
pub(crate) fn digits(node: usize) -> [usize; 3] {
    [0, 1, 2].map(|axis| node / (DEGREE + 1).pow(axis) % (DEGREE + 1))
}

/// The value and the slope of each Lagrange polynomial through the Lobatto points.
fn lagrange(x: f64) -> [[f64; 2]; DEGREE + 1] {
    std::array::from_fn(|i| {
        (0..=DEGREE).filter(|&j| j != i).fold([1.0, 0.0], |[value, slope], j| {
            let (offset, gap) = (x - LOBATTO[j].0, LOBATTO[i].0 - LOBATTO[j].0);
            [value * (offset / gap), (slope * offset + value) / gap]
        })
    })
}

fn triangle_shapes(local: &Point) -> Vec<Shape> {
    let barycentric = [1.0 - local.x - local.y, local.x, local.y];
    let slopes = [Point::new(-1.0, -1.0, 0.0), Point::x(), Point::y()];
    let shape = |node: usize| {
        let [(a, da), (b, db)] = [node % 3, (node + 1) % 3].map(|vertex| (barycentric[vertex], slopes[vertex]));
        if node < 3 {
            Shape { node, value: a * (2.0 * a - 1.0), gradient: (4.0 * a - 1.0) * da }
        } else {
            Shape { node, value: 4.0 * a * b, gradient: 4.0 * (a * db + b * da) }
        }
    };
    (0..6).map(shape).collect()
}
