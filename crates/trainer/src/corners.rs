//! Finds the corners at which a solution is likely to be singular, from the shapes and the boundary conditions.

use std::f64::consts::{PI, TAU};

use seamline_expr::{Partial, Var};
use seamline_geometry::{Point, Region, Surface};
use seamline_nets::Corner;
use seamline_pde_zoo::{Problem, Subdomain};
use seamline_sampling::Cloud;

use crate::loss::Scales;

/// How far from an end of a surface its conditions are read, as a fraction of its length.
const NUDGE: f64 = 1e-6;

/// The samples along a curve between which a change of its conditions is looked for.
const SCAN: usize = 128;

/// The most corners that one network takes as inputs.
const MOST_A_NETWORK: usize = 12;

/// What the boundary conditions say at a point: for each field, its value if they give it.
type Values = Vec<Option<f64>>;

/// A piece of the boundary as seen from one of its ends, in the plane across that end.
struct Arm {
    axes: [usize; 2],
    /// The two ends of the edge that it leaves. In 2D they are one point.
    edge: [Point; 2],
    tangent: Point,
    normal: Point,
    values: Values,
}

/// A corner, or in 3D an edge between faces of boxes.
#[derive(Clone, Debug)]
struct Singularity {
    axes: [usize; 2],
    edge: [Point; 2],
    inward: Point,
    /// Near it the solution goes as the distance to this power.
    exponent: f64,
}

/// The singularities of a problem, strongest first.
pub(crate) struct Corners(Vec<Singularity>);

impl Corners {
    pub(crate) fn find(problem: &Problem, scales: &Scales) -> Self {
        let mut arms = Vec::new();
        for (index, subdomain) in problem.subdomains.iter().enumerate() {
            for surface in problem.geometry.boundary(index) {
                let reader = Reader { subdomain, surface, scales };
                match surface.dimension() {
                    2 => arms.extend(reader.curve_arms()),
                    3 => arms.extend(reader.face_arms()),
                    _ => {}
                }
            }
        }
        let tolerance = 1e-7 * problem.geometry.bounds().diagonal();
        let pairs = arms.iter().enumerate().flat_map(|(index, a)| arms[..index].iter().map(move |b| (a, b)));
        let mut found: Vec<Singularity> = pairs.filter_map(|(a, b)| a.meet(b, scales, tolerance)).collect();
        found.sort_by(|a, b| a.exponent.total_cmp(&b.exponent));
        Self(found)
    }

    /// Inputs for the network of a region: its own corners with exponents up to `weakest`.
    pub(crate) fn inputs(&self, region: &Region, weakest: f64) -> Vec<Corner> {
        let mut corners: Vec<Corner> = Vec::new();
        for corner in self.0.iter().filter(|found| found.exponent <= weakest).filter_map(|found| found.input(region)) {
            let gap = |known: &Corner| (known.apex[0] - corner.apex[0]).hypot(known.apex[1] - corner.apex[1]);
            if !corners.iter().any(|known| known.axes == corner.axes && gap(known) < 1e-6 * region.bounds().diagonal())
            {
                corners.push(corner);
            }
        }
        corners.truncate(MOST_A_NETWORK);
        corners
    }

    /// For each point, a factor that takes a misfit with derivatives of `order` to zero at the corners, just fast
    /// enough that a singular solution's has a finite mean square. What happens that close has next to no effect.
    pub(crate) fn taper(&self, region: &Region, cloud: &Cloud, order: usize) -> Vec<f64> {
        let (bounds, mut factors) = (region.bounds(), vec![1.0; cloud.len()]);
        let thickness = (0..bounds.dimension).map(|axis| bounds.extent(axis)).fold(f64::INFINITY, f64::min);
        let reach = crate::auto::knob("REACH", 0.25) * thickness;
        for found in self.0.iter().filter(|found| found.distance(&bounds.center()) < bounds.diagonal()) {
            let power = order as f64
                - if cloud.normals.is_empty() { crate::auto::knob("TAPER", 0.5) } else { 0.0 }
                - found.exponent;
            for (point, factor) in factors.iter_mut().enumerate().filter(|_| power > 0.0) {
                let closeness = found.distance(&cloud.point(point)) / reach;
                if closeness < 1.0 {
                    *factor = f64::min(*factor, closeness.powf(power));
                }
            }
        }
        factors
    }
}

struct Reader<'a> {
    subdomain: &'a Subdomain,
    surface: &'a Surface,
    scales: &'a Scales,
}

impl Reader<'_> {
    fn values(&self, point: Point, normal: Point) -> Values {
        let mut values = vec![None; self.scales.fields.len()];
        let rule = self.subdomain.rules_at(self.surface, &Cloud::from_points(self.surface.dimension(), [point]))[0];
        for condition in rule.iter().flat_map(|&rule| &self.subdomain.boundary[rule].conditions) {
            let residual = condition.residual();
            let fields = Vec::from_iter(residual.vars().into_iter().filter(|var| matches!(var, Var::Field(_))));
            if let [var @ Var::Field(field)] = fields[..]
                && field.partial == Partial::VALUE
            {
                let offset = self.scales.fields[field.index].offset;
                let state = |var| match var {
                    Var::Coordinate(axis) => point[axis],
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
    fn meet(&self, other: &Self, scales: &Scales, tolerance: f64) -> Option<Singularity> {
        let edge = [self.edge[0].sup(&other.edge[0]), self.edge[1].inf(&other.edge[1])];
        let (length, inward) = (edge[1] - edge[0], -(self.normal + other.normal));
        let is_edge = length.min() > -tolerance && (self.edge[0] == self.edge[1] || length.max() > tolerance);
        if self.axes != other.axes || !is_edge || inward.norm() < 1e-3 {
            return None;
        }
        let opening = self.tangent.angle(&other.tangent);
        let angle = if self.normal.dot(&other.tangent) > 0.0 { TAU - opening } else { opening };
        let exponent = match change(&self.values, &other.values, scales) {
            f64::INFINITY => PI / angle / 2.0,
            change if is_jump(change) => 0.0,
            _ if (angle - PI).abs() < 1e-3 => return None,
            _ => PI / angle,
        };
        let exponent = if (exponent - exponent.round()).abs() < 1e-6 { exponent.round() } else { exponent };
        Some(Singularity { axes: self.axes, edge, inward: inward.normalize(), exponent })
    }
}

impl Singularity {
    fn distance(&self, point: &Point) -> f64 {
        (point - point.sup(&self.edge[0]).inf(&self.edge[1])).norm()
    }

    /// As an input for a region that it is near, with a branch cut that keeps out of the region.
    fn input(&self, region: &Region) -> Option<Corner> {
        let bounds = region.bounds();
        let radius = bounds.extent(self.axes[0]).hypot(bounds.extent(self.axes[1]));
        let nearest = self.edge[0].lerp(&self.edge[1], 0.5).sup(&bounds.lower).inf(&bounds.upper);
        if self.distance(&nearest) > 0.1 * radius {
            return None;
        }
        let third = 3 - self.axes[0] - self.axes[1];
        let enters = |distance: &f64| {
            let mut point = self.edge[0] - self.inward * *distance * radius;
            (0..=16).any(|level| {
                point[third] = bounds.interpolate(third, f64::from(level) / 16.0);
                region.contains(&point)
            })
        };
        let first_inside = (0..=1000).map(|step| 1e-4 * 1.01f64.powi(step)).find(enters);
        let [apex, inward] = [self.edge[0], self.inward * radius].map(|vector| self.axes.map(|axis| vector[axis]));
        let shortness = first_inside.map_or(0.0, |distance| 2.0 / distance);
        (first_inside != Some(1e-4)).then_some(Corner {
            axes: self.axes,
            apex,
            inward,
            shortness,
            exponent: self.exponent,
        })
    }
}
