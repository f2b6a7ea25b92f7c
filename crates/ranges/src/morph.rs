//! A smooth map of space that takes one outline to another.
//!
//! It is a chain of small steps, each a polyharmonic spline through the landmarks' displacements. One large step could
//! fold space, and carry a point out of its domain. The map depends smoothly on the outlines, and is exact if the one
//! is an affine image of the other.

use faer::Mat;
use faer::linalg::solvers::Solve;

const STEPS: usize = 6;

/// The most iterations of Newton's method that undoing one step may take.
const MOST_ITERATIONS: usize = 30;

/// A position, in units of the first outline's extent. Coordinates past the dimension are zero.
type Position = [f64; 3];

/// A map of the points of one domain to those of another.
#[derive(Clone, Debug)]
pub struct Morph {
    /// The least coordinate and the extent of the first outline, along each axis.
    frames: Vec<[f64; 2]>,
    steps: Vec<Spline>,
}

/// The displacement `shift + gradient * x + sum(weight * kernel(|x - centre|))`.
#[derive(Clone, Debug)]
struct Spline {
    /// Whether the kernel is `r`, which is piecewise linear in one dimension, and not `r^3`.
    is_linear: bool,
    centres: Vec<Position>,
    weights: Vec<Position>,
    shift: Position,
    /// The derivative of the affine part along each axis.
    gradient: [Position; 3],
}

impl Morph {
    /// The map between two [outlines](crate::Outline) of the same landmarks.
    pub fn new(dimension: usize, from: &[f64], to: &[f64]) -> Self {
        let frame = |axis: usize| {
            let along = || from.iter().skip(axis).step_by(dimension).copied();
            let least = along().fold(f64::INFINITY, f64::min);
            [least, along().fold(least, f64::max) - least]
        };
        let mut morph = Self { frames: (0..dimension).map(frame).collect(), steps: Vec::new() };
        if from != to {
            let [from, to] =
                [from, to].map(|outline| Vec::from_iter(outline.chunks(dimension).map(|x| morph.enter(x))));
            let moves = Vec::from_iter(from.iter().zip(&to).map(|(a, b)| plus(*b, -1.0, *a).map(|x| x / STEPS as f64)));
            let centres = |step: usize| from.iter().zip(&moves).map(|(&a, &b)| plus(a, step as f64, b)).collect();
            morph.steps = (0..STEPS).map(|step| Spline::new(dimension, centres(step), &moves)).collect();
        }
        morph
    }

    /// Moves points, given as a column for each coordinate. Further columns, such as the time, stay as they are.
    pub fn apply(&self, columns: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let mut moved = columns.to_vec();
        if self.steps.is_empty() {
            return moved;
        }
        let entered = Vec::from_iter((0..columns[0].len()).map(|point| self.enter_row(columns, point)));
        let mut points = [0, 1, 2].map(|axis| Vec::from_iter(entered.iter().map(|x| x[axis])));
        self.steps.iter().for_each(|step| step.displace(&mut points));
        for ((column, [least, extent]), new) in moved.iter_mut().zip(&self.frames).zip(points) {
            column.iter_mut().zip(new).for_each(|(x, new)| *x = least + extent * new);
        }
        moved
    }

    /// Moves one point of some columns back. It becomes NaN if no point maps to it.
    pub fn undo(&self, columns: &mut [Vec<f64>], point: usize) {
        if self.steps.is_empty() {
            return;
        }
        let before = self.steps.iter().rev().fold(self.enter_row(columns, point), |x, step| step.undo(x));
        for ((column, [least, extent]), x) in columns.iter_mut().zip(&self.frames).zip(before) {
            column[point] = least + extent * x;
        }
    }

    fn enter_row(&self, columns: &[Vec<f64>], point: usize) -> Position {
        self.enter(&[0, 1, 2].map(|axis| columns.get(axis).map_or(0.0, |column| column[point])))
    }

    fn enter(&self, point: &[f64]) -> Position {
        std::array::from_fn(|axis| self.frames.get(axis).map_or(0.0, |[least, extent]| (point[axis] - least) / extent))
    }
}

impl Spline {
    /// The spline with a given displacement at each centre.
    fn new(dimension: usize, centres: Vec<Position>, moves: &[Position]) -> Self {
        let count = centres.len();
        let size = count + 1 + dimension;
        let is_linear = dimension == 1;
        let affine = |centre: usize, term: usize| if term == 0 { 1.0 } else { centres[centre][term - 1] };
        let matrix = Mat::from_fn(size, size, |row, column| match (row < count, column < count) {
            (true, true) => kernel(is_linear, plus(centres[row], -1.0, centres[column])).0,
            (true, false) => affine(row, column - count),
            (false, true) => affine(column, row - count),
            (false, false) => 0.0,
        });
        let sides = Mat::from_fn(size, 3, |row, axis| moves.get(row).map_or(0.0, |own| own[axis]));
        let solution = matrix.partial_piv_lu().solve(&sides);
        let row = |row: usize| if row < size { [0, 1, 2].map(|axis| solution[(row, axis)]) } else { [0.0; 3] };
        let gradient = [1, 2, 3].map(|term| row(count + term));
        Self { is_linear, weights: (0..count).map(row).collect(), shift: row(count), gradient, centres }
    }

    fn affine_part(&self, x: Position) -> Position {
        (0..3).fold(self.shift, |sum, axis| plus(sum, x[axis], self.gradient[axis]))
    }

    /// Moves points, given as three columns. They lie along the vector lanes.
    fn displace(&self, points: &mut [Vec<f64>; 3]) {
        let [x, y, z] = points.clone();
        let [new_x, new_y, new_z] = points;
        let count = x.len();
        let [x, y, z] = [&x[..count], &y[..count], &z[..count]];
        let [new_x, new_y, new_z] = [&mut new_x[..count], &mut new_y[..count], &mut new_z[..count]];
        for i in 0..count {
            let own = [x[i], y[i], z[i]];
            [new_x[i], new_y[i], new_z[i]] = plus(own, 1.0, self.affine_part(own));
        }
        for (&centre, &weight) in self.centres.iter().zip(&self.weights) {
            for i in 0..count {
                let value = kernel(self.is_linear, plus([x[i], y[i], z[i]], -1.0, centre)).0;
                [new_x[i], new_y[i], new_z[i]] = plus([new_x[i], new_y[i], new_z[i]], value, weight);
            }
        }
    }

    /// Where a point is moved to, and the derivative of that along each axis.
    fn with_jacobian(&self, x: Position) -> (Position, [Position; 3]) {
        let mut image = plus(x, 1.0, self.affine_part(x));
        let mut columns = self.gradient;
        for (&centre, &weight) in self.centres.iter().zip(&self.weights) {
            let offset = plus(x, -1.0, centre);
            let (value, slope) = kernel(self.is_linear, offset);
            image = plus(image, value, weight);
            (0..3).for_each(|axis| columns[axis] = plus(columns[axis], slope * offset[axis], weight));
        }
        (0..3).for_each(|axis| columns[axis][axis] += 1.0);
        (image, columns)
    }

    /// The point that this step takes to `target`, by Newton's method with halved steps where it overshoots.
    fn undo(&self, target: Position) -> Position {
        let trial = |x: Position| {
            let (image, jacobian) = self.with_jacobian(x);
            (x, plus(image, -1.0, target), jacobian)
        };
        let mut best = trial(target);
        for _ in 0..MOST_ITERATIONS {
            let (x, residual, jacobian) = best;
            let step = solve(jacobian, residual);
            // The error after a step is about the square of that step.
            if length(step) <= 1e-7 {
                return plus(x, -1.0, step);
            }
            let mut trials = (0..8).map(|halvings| trial(plus(x, -(0.5_f64.powi(halvings)), step)));
            let Some(better) = trials.find(|(_, new, _)| length(*new) < length(residual)) else { break };
            best = better;
        }
        [f64::NAN; 3]
    }
}

/// The kernel at an offset, and its derivative by the distance over the distance.
fn kernel(is_linear: bool, offset: Position) -> (f64, f64) {
    let r = length(offset);
    if is_linear { (r, 1.0 / r.max(f64::MIN_POSITIVE.sqrt())) } else { (r * r * r, 3.0 * r) }
}

fn plus(a: Position, factor: f64, b: Position) -> Position {
    std::array::from_fn(|axis| a[axis] + factor * b[axis])
}

fn length([x, y, z]: Position) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

/// The combination of three columns that gives `side`, by Cramer's rule.
fn solve([a, b, c]: [Position; 3], side: Position) -> Position {
    let volume = |columns: [Position; 3]| {
        let [a, b, c] = columns.map(seamline_geometry::Point::from);
        a.dot(&b.cross(&c))
    };
    [[side, b, c], [a, side, c], [a, b, side]].map(|columns| volume(columns) / volume([a, b, c]))
}

#[cfg(test)]
mod tests {
    use seamline_geometry::{Decomposition, Shape};

    use super::*;
    use crate::Landmarks;

    #[test]
    fn points_stay_in_a_plate_whose_hole_grows_and_moves() {
        let plate = |centre: f64, radius: f64| {
            let parts = vec![Shape::cuboid(&[[0.0, 2.0], [0.0, 1.0]]), Shape::ball(&[centre, 0.5], radius)];
            let shape = Shape::difference(parts.into_iter().map(Result::unwrap).collect()).unwrap();
            Decomposition::new(Some(shape), Vec::new()).unwrap()
        };
        let [small, large] = [plate(0.8, 0.1), plate(1.2, 0.4)];
        let landmarks = Landmarks::new(&small);
        let morph = Morph::new(2, &landmarks.outline(&small).unwrap(), &landmarks.outline(&large).unwrap());
        let grid = (1..80).flat_map(|i| (1..40).map(move |j| [f64::from(i) / 40.0, f64::from(j) / 40.0]));
        let (x, y) = grid.filter(|[x, y]| (x - 0.8).hypot(y - 0.5) > 0.101).map(|[x, y]| (x, y)).unzip();
        let before = [x, y];
        let mut after = morph.apply(&before);
        for point in 0..before[0].len() {
            let [x, y] = [after[0][point], after[1][point]];
            assert!((x - 1.2).hypot(y - 0.5) > 0.399 && (x - 1.0).abs() < 1.001 && (y - 0.5).abs() < 0.501, "{x} {y}");
            morph.undo(&mut after, point);
            assert!((after[0][point] - before[0][point]).hypot(after[1][point] - before[1][point]) < 1e-8);
        }
    }
}
