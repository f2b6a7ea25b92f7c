//! Singularities of the outer boundary: sharp corners, changes in the kind of condition, and jumps in the data.

use std::f64::consts::{PI, TAU};

use seamline_expr::{Partial, Var};
use seamline_geometry::{Point, Surface};
use seamline_pde_zoo::{Problem, Subdomain};
use seamline_sampling::Cloud;

use super::singularity::Singularity;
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

/// The arms of the whole outer boundary.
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

/// The singularities where two arms leave one edge.
pub(super) fn corners(arms: &[Arm], scales: &Scales, tolerance: f64) -> Vec<Singularity> {
    // Arms can meet only where their edges overlap along the first axis, so a sweep along it finds every such pair.
    let mut by_start = Vec::from_iter(0..arms.len());
    by_start.sort_by(|&a, &b| arms[a].edge[0][0].total_cmp(&arms[b].edge[0][0]));
    let mut pairs = Vec::new();
    for (position, &arm) in by_start.iter().enumerate() {
        let overlaps = |&&other: &&usize| arms[other].edge[0][0] <= arms[arm].edge[1][0] + tolerance;
        pairs.extend(
            by_start[position + 1..].iter().take_while(overlaps).map(|&other| (arm.max(other), arm.min(other))),
        );
    }
    pairs.sort_unstable();
    pairs.into_iter().filter_map(|(later, earlier)| arms[later].meet(&arms[earlier], scales, tolerance)).collect()
}

/// What the conditions say at some fraction of the way along a curve.
#[derive(Clone)]
struct CurveSample {
    fraction: f64,
    values: Values,
}

/// Reads the boundary conditions on one surface.
struct Reader<'a> {
    subdomain: &'a Subdomain,
    surface: &'a Surface,
    scales: &'a Scales,
    /// The time at which the conditions are read.
    time: Option<f64>,
}

impl Reader<'_> {
    /// What the conditions say at some points, each with its normal. Selecting rules is costly, so it is done once.
    fn values(&self, places: &[(Point, Point)]) -> Vec<Values> {
        let axes = 0..self.surface.dimension();
        let mut cloud = Cloud {
            coordinates: axes.clone().map(|axis| places.iter().map(|(point, _)| point[axis]).collect()).collect(),
            normals: axes.map(|axis| places.iter().map(|(_, normal)| normal[axis]).collect()).collect(),
        };
        cloud.coordinates.extend(self.time.map(|time| vec![time; places.len()]));
        let rules = self.subdomain.rules_at(self.surface, &cloud);
        rules.into_iter().enumerate().map(|(point, rule)| self.values_by_rule(rule, &cloud, point)).collect()
    }

    fn values_by_rule(&self, rule: Option<usize>, cloud: &Cloud, point: usize) -> Values {
        let mut values = vec![None; self.scales.fields.len()];
        for condition in rule.iter().flat_map(|&rule| &self.subdomain.boundary[rule].conditions) {
            let residual = condition.residual();
            let fields = Vec::from_iter(residual.vars().into_iter().filter(|var| matches!(var, Var::Field(_))));
            if let [var @ Var::Field(field)] = fields[..]
                && field.partial == Partial::VALUE
            {
                let offset = self.scales.fields[field.index].offset;
                let state = |var| match var {
                    Var::Coordinate(axis) => cloud.coordinates[axis][point],
                    Var::Unknown(index) => self.scales.guesses[index],
                    Var::Normal(axis) => cloud.normals[axis][point],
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

    fn sample_curve(&self, fractions: impl Iterator<Item = f64> + Clone) -> Vec<CurveSample> {
        let values = self.values(&Vec::from_iter(fractions.clone().map(|fraction| self.on_curve(fraction))));
        fractions.zip(values).map(|(fraction, values)| CurveSample { fraction, values }).collect()
    }

    /// The arms at a curve's ends, and on both sides of each place along it where its conditions change or jump.
    fn curve_arms(&self) -> Vec<Arm> {
        // Each arm starts at a fraction of the curve, and runs forwards or backwards from there.
        let mut starts = vec![(0.0, 1.0), (1.0, -1.0)];
        starts.extend(self.jumps_on_curve().into_iter().flat_map(|fraction| [(fraction, -1.0), (fraction, 1.0)]));
        let samples = self.sample_curve(starts.iter().map(|(fraction, direction)| fraction + direction * NUDGE));
        let arm = |(&(fraction, _), inside): (&(f64, f64), CurveSample)| {
            let (apex, normal) = self.on_curve(fraction);
            let tangent = Point::new(-normal[1], normal[0], 0.0);
            let tangent = tangent * tangent.dot(&(self.on_curve(inside.fraction).0 - apex)).signum();
            Arm { axes: [0, 1], edge: [apex; 2], tangent, normal, values: inside.values }
        };
        starts.iter().zip(samples).map(arm).collect()
    }

    /// The fractions of a curve at which its conditions jump, ascending.
    ///
    /// Every interval of the scan is halved, keeping the half with the larger change. That change soon vanishes unless
    /// it is a jump. All intervals are halved together, so that the rules are selected once for each halving.
    fn jumps_on_curve(&self) -> Vec<f64> {
        let scan =
            self.sample_curve((0..=SCAN).map(|i| (i as f64 / SCAN as f64).clamp(2.0 * NUDGE, 1.0 - 2.0 * NUDGE)));
        let change = |a: &CurveSample, b: &CurveSample| change(&a.values, &b.values, self.scales);
        let mut intervals = Vec::from_iter(scan.windows(2).map(|pair| [pair[0].clone(), pair[1].clone()]));
        let mut jumps = Vec::new();
        loop {
            let is_narrow = |[low, high]: &mut [CurveSample; 2]| high.fraction - low.fraction <= 1e-14;
            jumps.extend(intervals.extract_if(.., is_narrow).map(|[low, _]| low.fraction));
            intervals.retain(|[low, high]| is_jump(change(low, high)));
            if intervals.is_empty() {
                jumps.sort_by(f64::total_cmp);
                return jumps;
            }
            let middles = self.sample_curve(intervals.iter().map(|[low, high]| (low.fraction + high.fraction) / 2.0));
            for ([low, high], middle) in intervals.iter_mut().zip(middles) {
                if change(low, &middle) > change(&middle, high) {
                    *high = middle;
                } else {
                    *low = middle;
                }
            }
        }
    }

    /// The arms at the four edges of a face of a box.
    fn face_arms(&self) -> Vec<Arm> {
        let Some((bounds, normal)) = self.surface.as_box() else { return Vec::new() };
        let across = normal.iamax();
        let mut arms = Vec::new();
        for along in (0..3).filter(|&axis| axis != across) {
            for (end, direction) in [(bounds.lower[along], 1.0), (bounds.upper[along], -1.0)] {
                let mut edge = [bounds.lower, bounds.upper];
                edge.iter_mut().for_each(|corner| corner[along] = end);
                let mut tangent = Point::zeros();
                tangent[along] = direction;
                let inside = edge[0].lerp(&edge[1], 0.4) + tangent * NUDGE * bounds.extent(along);
                let values = self.values(&[(inside, normal)]).swap_remove(0);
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

/// Whether a [`change`] over a tiny distance is large enough to be a jump in the data.
fn is_jump(change: f64) -> bool {
    change > 3e-3
}

impl Arm {
    /// The singularity where two arms leave one edge, if there is one. The exponents are those of Laplace's equation.
    fn meet(&self, other: &Self, scales: &Scales, tolerance: f64) -> Option<Singularity> {
        let edge = [self.edge[0].sup(&other.edge[0]), self.edge[1].inf(&other.edge[1])];
        let length = edge[1] - edge[0];
        let inward = -(self.normal + other.normal);
        let is_edge = length.min() > -tolerance && (self.edge[0] == self.edge[1] || length.max() > tolerance);
        if self.axes != other.axes || !is_edge || inward.norm() < 1e-3 {
            return None;
        }
        let opening = self.tangent.angle(&other.tangent);
        let angle = if self.normal.dot(&other.tangent) > 0.0 { TAU - opening } else { opening };
        let change = change(&self.values, &other.values, scales);
        let is_held = self.values.iter().any(Option::is_some);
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
