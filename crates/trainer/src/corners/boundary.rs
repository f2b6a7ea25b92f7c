//! Singularities of the outer boundary: sharp corners, changes in the kind of condition, and jumps in the data.

use std::f64::consts::{PI, TAU};

use seamline_expr::{Partial, Var};
use seamline_geometry::{Point, Surface};
use seamline_pde_zoo::{Problem, Subdomain};
use seamline_sampling::Cloud;

use super::Singularity;
use crate::scales::Scales;

/// How far from an end of a surface its conditions are read, as a fraction of its length.
const NUDGE: f64 = 1e-6;

/// The samples along a curve between which a change of its conditions is looked for.
const SCAN: usize = 128;

/// What the boundary conditions say at a point: for each field, its value if they give it.
type Values = Vec<Option<f64>>;

/// A piece of the boundary as seen from one of its ends, in the plane across that end.
pub(super) struct Arm {
    axes: [usize; 2],
    /// The two ends of the edge that it leaves. In 2D they are one point.
    pub(super) edge: [Point; 2],
    pub(super) tangent: Point,
    normal: Point,
    pub(super) values: Values,
}

pub(super) fn arms(problem: &Problem, scales: &Scales) -> Vec<Arm> {
    let mut arms = Vec::new();
    let time = problem.span().map(|[first, last]| (first + last) / 2.0);
    for subdomain in &problem.subdomains {
        for surface in &subdomain.walls {
            let reader = Reader { subdomain, surface, scales, time };
            match surface.dimension() {
                2 => arms.extend(reader.curve_arms()),
                3 => arms.extend(reader.face_arms()),
                _ => {}
            }
        }
    }
    arms
}

struct Reader<'a> {
    subdomain: &'a Subdomain,
    surface: &'a Surface,
    scales: &'a Scales,
    /// When the conditions are read.
    time: Option<f64>,
}

impl Reader<'_> {
    fn values(&self, point: Point, normal: Point) -> Values {
        let mut values = vec![None; self.scales.fields.len()];
        let column = |vector: Point| Vec::from_iter(vector.iter().take(self.surface.dimension()).map(|&x| vec![x]));
        let mut cloud = Cloud { coordinates: column(point), normals: column(normal) };
        cloud.coordinates.extend(self.time.map(|time| vec![time]));
        let rule = self.subdomain.rules_at(self.surface, &cloud)[0];
        for condition in rule.iter().flat_map(|&rule| &self.subdomain.boundary[rule].conditions) {
            let residual = condition.residual();
            let fields = Vec::from_iter(residual.vars().into_iter().filter(|var| matches!(var, Var::Field(_))));
            if let [var @ Var::Field(field)] = fields[..]
                && field.partial == Partial::VALUE
            {
                let offset = self.scales.fields[field.index].offset;
                let state = |var| match var {
                    Var::Coordinate(axis) => cloud.coordinates[axis][0],
                    Var::Unknown(index) => self.scales.guesses[index],
                    Var::Normal(axis) => normal[axis],
                    _ => offset,
                };
                values[field.index] = Some(offset - residual.eval(state) / residual.derivative(var).eval(state));
            }
        }
        values
    }

    fn on_curve(&self, fraction: f64) -> (Point, Point) {
        self.surface.at([fraction, 0.0]).expect("a curve has a point at every fraction")
    }

    fn values_on_curve(&self, fraction: f64) -> Values {
        let (point, normal) = self.on_curve(fraction);
        self.values(point, normal)
    }

    /// The arms at a curve's ends, and on both sides of each place along it where its conditions change or jump.
    fn curve_arms(&self) -> Vec<Arm> {
        let arm = |fraction: f64, direction: f64| {
            let ((apex, normal), (inside, _)) = (self.on_curve(fraction), self.on_curve(fraction + direction * NUDGE));
            let tangent = Point::new(-normal[1], normal[0], 0.0);
            let tangent = tangent * tangent.dot(&(inside - apex)).signum();
            Arm {
                axes: [0, 1],
                edge: [apex; 2],
                tangent,
                normal,
                values: self.values_on_curve(fraction + direction * NUDGE),
            }
        };
        let mut arms = vec![arm(0.0, 1.0), arm(1.0, -1.0)];
        let sample = |fraction: f64| (fraction, self.values_on_curve(fraction));
        let samples =
            Vec::from_iter((0..=SCAN).map(|i| sample((i as f64 / SCAN as f64).clamp(2.0 * NUDGE, 1.0 - 2.0 * NUDGE))));
        for pair in samples.windows(2) {
            // Halving keeps the side with the larger change, which vanishes unless it is a jump.
            let (mut low, mut high) = (pair[0].clone(), pair[1].clone());
            while high.0 - low.0 > 1e-14 && is_jump(change(&low.1, &high.1, self.scales)) {
                let middle = sample((low.0 + high.0) / 2.0);
                let is_lower = change(&low.1, &middle.1, self.scales) > change(&middle.1, &high.1, self.scales);
                *(if is_lower { &mut high } else { &mut low }) = middle;
            }
            if high.0 - low.0 <= 1e-14 {
                arms.extend([arm(low.0, -1.0), arm(low.0, 1.0)]);
            }
        }
        arms
    }

    /// The arms at the four edges of a face of a box.
    fn face_arms(&self) -> Vec<Arm> {
        let Some((bounds, normal)) = self.surface.as_box() else { return Vec::new() };
        let (across, mut arms) = (normal.iamax(), Vec::new());
        for along in (0..3).filter(|&axis| axis != across) {
            for (end, direction) in [(bounds.lower[along], 1.0), (bounds.upper[along], -1.0)] {
                let (mut edge, mut tangent) = ([bounds.lower, bounds.upper], Point::zeros());
                (edge[0][along], edge[1][along], tangent[along]) = (end, end, direction);
                let values = self.values(edge[0].lerp(&edge[1], 0.4) + tangent * NUDGE * bounds.extent(along), normal);
                arms.push(Arm { axes: [across.min(along), across.max(along)], edge, tangent, normal, values });
            }
        }
        arms
    }
}

/// The largest difference in a field's value, over its size; infinite if only one side gives it.
fn change(a: &Values, b: &Values, scales: &Scales) -> f64 {
    let each = a.iter().zip(b).zip(&scales.fields).map(|(pair, scale)| match pair {
        (Some(a), Some(b)) => (a - b).abs() / scale.size,
        (None, None) => 0.0,
        _ => f64::INFINITY,
    });
    each.fold(0.0, f64::max)
}

fn is_jump(change: f64) -> bool {
    change > 3e-3
}

impl Arm {
    /// The singularity where two arms leave one edge, if there is one. The exponents are those of Laplace's equation.
    pub(super) fn meet(&self, other: &Self, scales: &Scales, tolerance: f64) -> Option<Singularity> {
        let edge = [self.edge[0].sup(&other.edge[0]), self.edge[1].inf(&other.edge[1])];
        let (length, inward) = (edge[1] - edge[0], -(self.normal + other.normal));
        let is_edge = length.min() > -tolerance && (self.edge[0] == self.edge[1] || length.max() > tolerance);
        if self.axes != other.axes || !is_edge || inward.norm() < 1e-3 {
            return None;
        }
        let opening = self.tangent.angle(&other.tangent);
        let angle = if self.normal.dot(&other.tangent) > 0.0 { TAU - opening } else { opening };
        let (change, is_held) = (change(&self.values, &other.values, scales), self.values.iter().any(Option::is_some));
        let regular = if change == f64::INFINITY { PI / angle / 2.0 } else { PI / angle };
        let (exponent, influence_exponent) = match change {
            f64::INFINITY => (regular, regular),
            _ if is_jump(change) => (0.0, regular),
            _ if (angle - PI).abs() < 1e-3 => return None,
            _ => (regular, if is_held { regular } else { 0.0 }),
        };
        let exponent = if (exponent - exponent.round()).abs() < 1e-6 { exponent.round() } else { exponent };
        Some(Singularity {
            axes: self.axes,
            edge,
            inward: inward.normalize(),
            exponent,
            influence_exponent,
            subdomain: None,
        })
    }
}
