//! The part in a box of a curved face, or of a flat face with curved edges.

use super::cut::PROBE;
use super::shell::Shell;
use super::wire::Wire;
use crate::numerics::{intervals, lerp, partition};
use crate::patch::{Carrier, Trimmed};
use crate::primitive::{Plane, Primitive, Triangle};
use crate::{Bounds, Point};

/// The steps across a wire, in tolerances, at which to look for the face. The long ones get clear of a grazing cutter.
const SIDE_STEPS: [f64; 7] = [0.0, -2.0, 2.0, -200.0, 200.0, -2e4, 2e4];

/// The part of a [`Trimmed`] face that lies in a box.
pub(super) struct TrimmedFace<'a> {
    trimmed: &'a Trimmed,
    pub shell: Shell,
    /// The box, cut down to the face's bounds.
    pub place: Bounds,
    /// Whether the box is as thin as the tolerance. Then a face that only touches it counts too.
    is_section: bool,
    /// The shells at which the whole face ends.
    rims: Vec<Shell>,
    /// All shells at which the face may end, each with a box outside which it does not matter.
    limits: Vec<(Shell, Bounds)>,
    /// The curves at which the face or the box ends, and perhaps other curves on the face.
    pub edges: Vec<Wire>,
}

impl<'a> TrimmedFace<'a> {
    /// `None` if the face misses the box.
    pub(super) fn new(trimmed: &'a Trimmed, bounds: &Bounds) -> Option<Self> {
        let (shell, rims) = shells_of(trimmed.carrier());
        let reach = 4.0 * trimmed.tolerance();
        let place = bounds.intersection(trimmed.carrier().bounds().grown(reach))?;
        if !shell.is_near(&place) {
            return None;
        }
        let mut limits = Vec::from_iter(rims.iter().map(|&rim| (rim, place)));
        for cutter in trimmed.cutters() {
            let near = |(shell, bounds): (Shell, Bounds)| Some((shell, bounds.grown(reach).intersection(place)?));
            limits.extend(faces_of(cutter, &place).into_iter().filter_map(near));
        }
        limits.retain(|(limit, place)| limit.is_near(place));
        let is_section = (0..3).any(|axis| bounds.extent(axis) <= 3.0 * trimmed.tolerance());
        let mut face = Self { trimmed, shell, place, is_section, rims, limits, edges: Vec::new() };

        let mut edges = Vec::new();
        for (limit, place) in &face.limits {
            edges.extend(face.trim(shell.meet(limit, place), place));
        }
        for (axis, side) in sides(bounds).filter(|(_, side)| side.meets(&place)) {
            let mut wires = shell.meet(&plane_of(axis, &side), &place);
            // Rounding must not put a curve in a side of the box outside the box.
            wires.iter_mut().for_each(|wire| wire.flatten(axis, side.lower[axis]));
            edges.extend(face.trim(wires, &place));
        }
        face.edges = edges;
        (!face.edges.is_empty() || !face.silhouette(0).is_empty()).then_some(face)
    }

    /// The curves on the face along which lines parallel to an axis graze it.
    pub(super) fn silhouette(&self, axis: usize) -> Vec<Wire> {
        self.trim(self.shell.silhouette(axis, &self.place), &self.place)
    }

    /// Points of the face that include its extremes along every axis.
    pub(super) fn extremes(&self) -> Vec<Point> {
        // A tube is straight, so it has its extremes on its edges. Two silhouettes pass all poles of a sphere.
        let silhouettes = if let Shell::Sphere(_) = self.shell { vec![0, 1] } else { Vec::new() };
        let silhouettes = Vec::from_iter(silhouettes.into_iter().flat_map(|axis| self.silhouette(axis)));
        self.edges.iter().chain(&silhouettes).flat_map(|wire| wire.ends).collect()
    }

    /// The mean size of each component of the normal, roughly.
    pub(super) fn tilt(&self) -> Point {
        let sizes = self.edges.iter().map(|wire| wire.chord().norm() * self.shell.normal(&wire.middle()).abs());
        sizes.sum::<Point>().try_normalize(0.0).unwrap_or(Point::repeat(1.0).normalize())
    }

    /// Whether a point of the shell belongs to the face.
    pub(super) fn covers(&self, point: &Point) -> bool {
        self.trimmed.covers(point, &self.shell.normal(point), true)
    }

    /// The parts of curves on the shell that lie in a box and on the face.
    fn trim(&self, wires: Vec<Wire>, place: &Bounds) -> Vec<Wire> {
        let tolerance = self.trimmed.tolerance();
        let mut parts = Vec::new();
        for wire in wires.into_iter().filter_map(|wire| wire.clipped(place)).filter(|wire| wire.chord().amax() > 0.0) {
            let bounds = Bounds::between(wire.ends[0], wire.ends[1], 3);
            let limits = self.limits.iter().filter(|(_, place)| place.meets(&bounds));
            let cuts = limits.flat_map(|(limit, _)| limit.cuts(&wire, tolerance));
            let cuts = partition(wire.range, cuts, 1e-9 * (wire.range[1] - wire.range[0]));
            let on_face = intervals(&cuts).filter(|&range| self.borders(&wire.between(range)));
            parts.extend(super::bands::join(on_face).into_iter().map(|range| wire.between(range)));
        }
        parts
    }

    /// Whether the face lies in the box on either side of a wire that no limit crosses.
    fn borders(&self, wire: &Wire) -> bool {
        let tolerance = self.trimmed.tolerance();
        let roomy = self.place.grown(tolerance / 16.0);
        let start = wire.at(lerp(wire.range, PROBE[0]));
        let across = self.shell.normal(&start).cross(&wire.chord()).try_normalize(0.0).unwrap_or_default();
        SIDE_STEPS.iter().any(|steps| {
            let beside = start + steps * tolerance * across;
            let normal = self.shell.normal(&beside);
            let point = beside - self.shell.distance(&beside) * normal;
            if self.is_section {
                return self.covers(&point);
            }
            roomy.contains(&point)
                && self.rims.iter().all(|rim| rim.distance(&point).abs() > 1.5 * tolerance)
                && self.trimmed.covers(&point, &normal, false)
        })
    }
}

/// The sides of a box in space, each with the axis along which it is flat.
fn sides(bounds: &Bounds) -> impl Iterator<Item = (usize, Bounds)> {
    (0..3).flat_map(|axis| bounds.interval(axis).map(|end| (axis, bounds.with_interval(axis, [end; 2]))))
}

fn plane_of(axis: usize, side: &Bounds) -> Shell {
    Shell::Plane(Plane { origin: side.lower, normal: Point::ith(axis, 1.0) })
}

/// The shell of a whole face, and those at which it ends.
fn shells_of(carrier: &Carrier) -> (Shell, Vec<Shell>) {
    match *carrier {
        Carrier::Rectangle { bounds, axis } => {
            let rims = sides(&bounds).filter(|(other, _)| *other != axis);
            (plane_of(axis, &bounds), rims.map(|(axis, side)| plane_of(axis, &side)).collect())
        }
        Carrier::Sphere(ball) => (Shell::Sphere(ball), Vec::new()),
        Carrier::Wall(cylinder) => (Shell::Tube(cylinder), cylinder.caps().map(Shell::Plane).to_vec()),
        Carrier::Cap(cylinder, end) => (Shell::Plane(cylinder.caps()[end]), vec![Shell::Tube(cylinder)]),
        Carrier::Triangle(triangle) => {
            let rim = |[a, b]: [Point; 2]| Plane { origin: a, normal: (b - a).cross(&triangle.normal).normalize() };
            (Shell::Plane(triangle.plane()), triangle.edges().map(rim).map(Shell::Plane).to_vec())
        }
    }
}

/// The faces of a solid near a place, each as its shell and its bounds.
fn faces_of(solid: &Primitive, place: &Bounds) -> Vec<(Shell, Bounds)> {
    match solid {
        Primitive::Cuboid(bounds) => sides(bounds).map(|(axis, side)| (plane_of(axis, &side), side)).collect(),
        Primitive::Ball(ball) => vec![(Shell::Sphere(*ball), ball.bounds())],
        Primitive::Cylinder(cylinder) => {
            let cylinder = **cylinder;
            let faces = [Carrier::Wall(cylinder), Carrier::Cap(cylinder, 0), Carrier::Cap(cylinder, 1)];
            faces.map(|face| (shells_of(&face).0, face.bounds())).to_vec()
        }
        _ => {
            let face = |triangle: Triangle| (Shell::Plane(triangle.plane()), triangle.bounds());
            solid.triangles(|bounds| bounds.meets(place)).into_iter().map(face).collect()
        }
    }
}
