//! Closed plane curves given by a radius at each angle.

use std::f64::consts::TAU;

use crate::numerics::{divide, gauss, integrate, lerp, look_up, sign_changes};
use crate::{Bounds, Error, Point};

/// The steps at which a general curve is scanned and tabulated.
const STEPS: usize = 4096;
/// A circle has no detail for a scan to miss.
const CIRCLE_STEPS: usize = 64;
/// Relative differences in radius below this are rounding.
const ROUNDING: f64 = 1e-9;

/// Maps an angle to the radius and its derivative.
type Radius = Box<dyn Fn(f64) -> [f64; 2] + Send + Sync>;

pub(crate) struct Polar {
    pub bounds: Bounds,
    center: Point,
    radius: Radius,
    /// The radius, if it is known to be constant.
    constant: Option<f64>,
    /// The point at the start of each step.
    points: Vec<Point>,
    /// The arc length up to each step, and then the perimeter.
    lengths: Vec<f64>,
    /// By ascending angle, over one lap.
    turns: Vec<Turn>,
}

/// A place at which a coordinate has an extreme.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub angle: f64,
    pub point: Point,
    axis: usize,
}

impl Polar {
    pub(crate) fn circle(center: Point, radius: f64) -> Self {
        let circle = Self::tabulate(center, Box::new(move |_| [radius, 0.0]), CIRCLE_STEPS);
        Self { constant: Some(radius), ..circle }
    }

    pub(crate) fn new(center: Point, radius: Radius) -> Result<Self, Error> {
        divide([0.0, TAU], STEPS).try_for_each(|step| check_step(&radius, step))?;
        let [start, end] = [0.0, TAU].map(|theta| radius(theta)[0]);
        if (start - end).abs() > ROUNDING * start {
            return Err(Error::NotPeriodic { start, end });
        }
        Ok(Self::tabulate(center, radius, STEPS))
    }

    fn tabulate(center: Point, radius: Radius, steps: usize) -> Self {
        let mut polar = Self {
            bounds: Bounds::around(center, 0.0, 2),
            center,
            radius,
            constant: None,
            points: Vec::new(),
            lengths: vec![0.0],
            turns: Vec::new(),
        };
        let mut normals = Vec::new();
        for (i, step) in divide([0.0, TAU], steps).enumerate() {
            let (point, normal) = polar.at(step[0]);
            polar.points.push(point);
            normals.push(normal);
            polar.lengths.push(polar.lengths[i] + integrate(step, 1, |theta| polar.speed(theta)));
        }
        for axis in 0..2 {
            let samples: Vec<_> = normals.iter().map(|normal| normal[axis]).collect();
            for angle in sign_changes(&samples, 0.0, |theta| polar.at(theta).1[axis]) {
                polar.turns.push(Turn { angle, point: polar.point(angle), axis: 1 - axis });
            }
        }
        polar.turns.sort_by(|a, b| a.angle.total_cmp(&b.angle));
        polar.bounds = polar.arc_bounds([0.0, TAU]);
        polar
    }

    fn radius(&self, theta: f64) -> [f64; 2] {
        (self.radius)(theta.rem_euclid(TAU))
    }

    /// Arc length for each unit of angle.
    pub(crate) fn speed(&self, theta: f64) -> f64 {
        let [radius, slope] = self.radius(theta);
        radius.hypot(slope)
    }

    pub(crate) fn point(&self, theta: f64) -> Point {
        let (sin, cos) = theta.sin_cos();
        self.center + self.constant.unwrap_or_else(|| self.radius(theta)[0]) * Point::new(cos, sin, 0.0)
    }

    /// The point at an angle, and the outward normal there.
    pub(crate) fn at(&self, theta: f64) -> (Point, Point) {
        let [radius, slope] = self.radius(theta);
        let (sin, cos) = theta.sin_cos();
        let (outwards, around) = (Point::new(cos, sin, 0.0), Point::new(-sin, cos, 0.0));
        (self.center + radius * outwards, (radius * outwards - slope * around).normalize())
    }

    pub(crate) fn angle_of(&self, point: &Point) -> f64 {
        (point.y - self.center.y).atan2(point.x - self.center.x).rem_euclid(TAU)
    }

    /// The distance from the curve to first order, negative inside.
    pub(crate) fn distance(&self, point: &Point) -> f64 {
        let from_center = (point - self.center).xy().norm();
        if let Some(radius) = self.constant {
            return from_center - radius;
        }
        let [radius, slope] = self.radius(self.angle_of(point));
        (from_center - radius) / (1.0 + (slope / radius).powi(2)).sqrt()
    }

    /// Where the curve crosses, joins or leaves the zero set of a signed distance.
    pub(crate) fn crossings(&self, distance: impl Fn(&Point) -> f64, tolerance: f64) -> Vec<Point> {
        let samples: Vec<_> = self.points.iter().map(&distance).collect();
        let angles = sign_changes(&samples, tolerance, |theta| distance(&self.at(theta).0));
        angles.into_iter().map(|theta| self.at(theta).0).collect()
    }

    /// The mean distance between the points that `crossings` scans.
    pub(crate) fn spacing(&self) -> f64 {
        self.perimeter() / self.points.len() as f64
    }

    fn perimeter(&self) -> f64 {
        self.lengths[self.points.len()]
    }

    fn step(&self) -> f64 {
        TAU / self.points.len() as f64
    }

    /// The arc length from angle zero, over any number of laps.
    pub(crate) fn length_to(&self, theta: f64) -> f64 {
        let (laps, theta) = (theta.div_euclid(TAU), theta.rem_euclid(TAU));
        let i = (theta / self.step()) as usize;
        let remainder = integrate([i as f64 * self.step(), theta], 1, |theta| self.speed(theta));
        laps * self.perimeter() + self.lengths[i] + remainder
    }

    /// The inverse of `length_to`: interpolation in the table, then a step of Newton's method.
    pub(crate) fn angle_at(&self, length: f64) -> f64 {
        let (i, fraction) = look_up(&self.lengths, length.rem_euclid(self.perimeter()));
        let theta = length.div_euclid(self.perimeter()) * TAU + (i as f64 + fraction) * self.step();
        theta - (self.length_to(theta) - length) / self.speed(theta)
    }

    pub(crate) fn arc_bounds(&self, angles @ [start, end]: [f64; 2]) -> Bounds {
        let ends = Bounds::between(self.point(start), self.point(end), 2);
        self.turns_between(angles).map(|turn| Bounds::around(turn.point, 0.0, 2)).fold(ends, Bounds::union)
    }

    /// The turns strictly inside an arc of at most one lap, in order and with their angles on that arc.
    pub(crate) fn turns_between(&self, [start, end]: [f64; 2]) -> impl Iterator<Item = Turn> {
        let first_lap = start.div_euclid(TAU);
        let on_lap = |lap: f64| self.turns.iter().map(move |turn| Turn { angle: turn.angle + lap * TAU, ..*turn });
        on_lap(first_lap).chain(on_lap(first_lap + 1.0)).filter(move |turn| start < turn.angle && turn.angle < end)
    }

    /// The points just before and just after an angle at which one coordinate has an extreme.
    pub(crate) fn turns_around(&self, theta: f64, axis: usize) -> impl Iterator<Item = Point> {
        let (before, after) =
            self.turns.split_at(self.turns.partition_point(|turn| turn.angle < theta.rem_euclid(TAU)));
        let mut onwards = after.iter().chain(before).filter(move |turn| turn.axis == axis);
        [onwards.next_back(), onwards.next()].into_iter().flatten().map(|turn| turn.point)
    }

    /// The integral of `(x - origin) · n` over an arc.
    pub(crate) fn flux(&self, angles: [f64; 2], origin: &Point) -> f64 {
        let steps = ((angles[1] - angles[0]) / self.step()).ceil() as usize;
        let chord = self.at(angles[1]).0 - self.at(angles[0]).0;
        let about_center = integrate(angles, steps, |theta| self.radius(theta)[0].powi(2));
        about_center + (self.center - origin).cross(&chord).z
    }
}

fn check_step(radius: &Radius, step: [f64; 2]) -> Result<(), Error> {
    let theta = lerp(step, 0.5);
    let mut steepest = 0.0_f64;
    for theta in step.into_iter().chain(gauss(step).map(|(node, _)| node)) {
        let [found, slope] = radius(theta);
        if !(found.is_finite() && found > 0.0) {
            return Err(Error::PolarRadius { theta, found });
        }
        if !slope.is_finite() {
            return Err(Error::Discontinuous { theta });
        }
        steepest = steepest.max(slope.abs());
    }
    let [start, end] = step.map(|theta| radius(theta)[0]);
    if (end - start).abs() > 2.0 * steepest * (step[1] - step[0]) + ROUNDING * start {
        return Err(Error::Discontinuous { theta });
    }
    Ok(())
}
