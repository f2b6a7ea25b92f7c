//! The quadratic programme behind MGDA, UPGrad, DualProj and CAGrad: the shortest `z` with
//! `u[i] . z >= h[i]` for every nonzero gradient.
//!
//! Lawson and Hanson ("Solving Least Squares Problems", chapter 23) reduce it to the `y >= 0` that
//! minimises `|y . u|² + (1 - h . y)²`, which exists even when the bounds contradict each other, and
//! find that by active sets. Then `z = (y . u) / (1 - h . y)`.

use crate::Gram;

/// A violation below this is rounding. Bounds are of order one.
const MET: f64 = 1e-14;
/// A pivot below this belongs to a gradient that depends on the active ones.
const DEPENDENT: f64 = 1e-14;

pub(super) struct LeastDistance<'a> {
    gram: &'a Gram,
    /// `h`.
    bounds: Vec<f64>,
    /// `y`, which is zero outside `active`.
    multipliers: Vec<f64>,
    active: Vec<usize>,
    /// The Cholesky factor of `C + h h'` on `active`, row after row without its zeros.
    factor: Vec<f64>,
    /// The minimiser on `active`, with no regard to signs.
    trial: Vec<f64>,
}

impl<'a> LeastDistance<'a> {
    pub(super) fn new(gram: &'a Gram) -> Self {
        let multipliers = vec![0.0; gram.norms().len()];
        Self { gram, bounds: Vec::new(), multipliers, active: Vec::new(), factor: Vec::new(), trial: Vec::new() }
    }

    /// Returns `y` and `h . y`. The latter is `|z|² / (1 + |z|²)`, and 1 if no `z` meets the bounds.
    pub(super) fn solve(&mut self, bound: impl Fn(usize) -> f64) -> (&[f64], f64) {
        let count = self.multipliers.len();
        self.bounds.clear();
        self.bounds.extend((0..count).map(bound));
        self.multipliers.fill(0.0);
        self.active.clear();
        self.factor.clear();
        // Each round lowers the objective, so only rounding can bring an active set back.
        for _ in 0..4 * count {
            if !self.most_violated().is_some_and(|row| self.activate(row)) {
                break;
            }
            while !self.advance() {}
        }
        (&self.multipliers, self.reach())
    }

    /// Adds to `coefficients` the projection of `vector . u` onto the cone of the directions that
    /// conflict with no gradient. No entry of `vector` is negative.
    pub(super) fn add_projection(&mut self, vector: &[f64], coefficients: &mut [f64]) {
        let (gram, size) = (self.gram, vector.iter().sum::<f64>());
        if size > 0.0 {
            let (multipliers, reach) = self.solve(|row| -gram.component(row, vector) / size);
            for ((coefficient, entry), y) in coefficients.iter_mut().zip(vector).zip(multipliers) {
                *coefficient += entry + size * y / (1.0 - reach);
            }
        }
    }

    fn reach(&self) -> f64 {
        dot(&self.bounds, &self.multipliers)
    }

    fn most_violated(&self) -> Option<usize> {
        let slack = 1.0 - self.reach();
        let violation = |row: usize| slack * self.bounds[row] - self.gram.component(row, &self.multipliers);
        let inactive = self.gram.nonzero().filter(|&row| self.multipliers[row] == 0.0);
        let (row, worst) = inactive.map(|row| (row, violation(row))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (worst > MET).then_some(row)
    }

    /// Extends the factor by one row, unless that would make it singular.
    fn activate(&mut self, row: usize) -> bool {
        let entry = |other: usize| self.gram.cosines(row)[other] + self.bounds[row] * self.bounds[other];
        let start = self.factor.len();
        self.factor.extend(self.active.iter().map(|&other| entry(other)));
        let (factor, new) = self.factor.split_at_mut(start);
        substitute_forward(factor, new);
        let pivot = entry(row) - dot(new, new);
        let independent = pivot > DEPENDENT;
        if independent {
            self.factor.push(pivot.sqrt());
            self.active.push(row);
        } else {
            self.factor.truncate(start);
            self.multipliers[row] = 0.0;
        }
        independent
    }

    /// Moves towards the minimiser on the active rows, and says whether it got there. If not, a
    /// multiplier has reached zero on the way, and its row is no longer active.
    fn advance(&mut self) -> bool {
        self.trial.clear();
        self.trial.extend(self.active.iter().map(|&row| self.bounds[row]));
        substitute_forward(&self.factor, &mut self.trial);
        substitute_back(&self.factor, &mut self.trial);

        let moves = self.active.iter().zip(&self.trial).map(|(&row, &to)| (self.multipliers[row], to));
        let blocked = (moves.enumerate().filter(|&(_, (_, to))| to <= 0.0))
            .map(|(place, (from, to))| (place, if from > 0.0 { from / (from - to) } else { 0.0 }))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let step = blocked.map_or(1.0, |(_, step)| step);
        for (&row, to) in self.active.iter().zip(&self.trial) {
            self.multipliers[row] = ((1.0 - step) * self.multipliers[row] + step * to).max(0.0);
        }

        let Some((place, _)) = blocked else { return true };
        let later = self.active.split_off(place);
        self.multipliers[later[0]] = 0.0;
        self.factor.truncate(place * (place + 1) / 2);
        for &row in &later[1..] {
            self.activate(row);
        }
        false
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn factor_row(factor: &[f64], row: usize) -> &[f64] {
    &factor[row * (row + 1) / 2..][..=row]
}

/// Solves `L x = vector` in place.
fn substitute_forward(factor: &[f64], vector: &mut [f64]) {
    for i in 0..vector.len() {
        let row = factor_row(factor, i);
        vector[i] = (vector[i] - dot(row, &vector[..i])) / row[i];
    }
}

/// Solves `L' x = vector` in place.
fn substitute_back(factor: &[f64], vector: &mut [f64]) {
    for i in (0..vector.len()).rev() {
        let row = factor_row(factor, i);
        vector[i] /= row[i];
        let solved = vector[i];
        vector[..i].iter_mut().zip(row).for_each(|(x, entry)| *x -= entry * solved);
    }
}
