//! Finds the wanted modes in one space, and the shift from which to look for them.

use faer::c64;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_problem::Eigenvalue;
use serde::{Deserialize, Serialize};

use super::krylov::{Ritz, Subspace, with_guards};
use super::pencil::{Mass, ShiftInvert};
use super::symbol::Symbol;
use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved, norm};

/// An eigenvalue that is this many times further from the shift than the nearest cannot be told from infinity.
const FURTHEST: f64 = 1e9;

/// All modes up to this factor further from the shift than the last wanted one are found, so that no cluster is cut.
const MARGIN: f64 = 1.01;

/// The most modes that are found beyond twice the wanted number. An eigenvalue that is repeated more often has no end.
const MOST_EXTRA: usize = 60;

/// The steps of Arnoldi's method that show how far the nearest eigenvalue is, to about a percent.
const SOUNDING_STEPS: usize = 16;

/// A shift that approaches the lowest eigenvalue goes this share of the way at a time, and at most so many times.
const APPROACH: f64 = 0.85;
const MOST_APPROACHES: usize = 40;

/// Which modes are wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) count: usize,
    pub(super) end: End,
}

/// Where in the spectrum they lie.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    /// At its start. From there it runs to infinity with this sign.
    Lowest(f64),
    /// Around this value.
    Near(f64),
}

/// What an earlier level has shown of the spectrum.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Hint {
    /// A good shift.
    pub(super) shift: f64,
    /// The width of the part of the spectrum that was found.
    pub(super) width: f64,
}

/// An eigenpair in one space.
pub(super) struct Pair {
    pub(super) value: c64,
    /// The mode, as a function.
    pub(super) function: Vec<f64>,
    /// Its relative residual under the shifted and inverted operator.
    pub(super) residual: f64,
}

impl Pair {
    /// Whether it is near enough to an eigenpair to show that there is one.
    pub(super) fn is_genuine(&self) -> bool {
        self.residual < 0.1
    }
}

/// The eigenpairs nearest to a shift, by their distance from it.
pub(super) struct Spectrum {
    pub(super) pairs: Vec<Pair>,
    /// How many of the first were solved for accurately. The wanted ones are among them.
    pub(super) accurate: usize,
    /// Whether a search from a random start has found no others among those.
    pub(super) is_complete: bool,
}

impl Wanted {
    /// Where the coefficients do not show which way the eigenvalues run, the lowest are those nearest to zero.
    pub(super) fn new(asked: Eigenvalue, symbol: &Symbol) -> Self {
        let end = asked.near.map(End::Near).or(symbol.direction.map(End::Lowest)).unwrap_or(End::Near(0.0));
        Self { count: asked.count, end }
    }

    /// The positions of the wanted pairs in a spectrum, in the order in which they are reported.
    pub(super) fn select(&self, spectrum: &Spectrum) -> Vec<usize> {
        let value = |index: usize| spectrum.pairs[index].value;
        let rank = |index: usize| match self.end {
            End::Lowest(direction) => direction * value(index).re,
            // Of two that are equally near, every level must choose the same one.
            End::Near(near) => (value(index) - near).norm() * if value(index).re > near { 1.001 } else { 1.0 },
        };
        let mut chosen = Vec::from_iter(0..spectrum.accurate);
        chosen.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        chosen.truncate(self.count);
        if matches!(self.end, End::Near(_)) {
            chosen.sort_by(|&a, &b| value(a).re.total_cmp(&value(b).re));
        }
        chosen
    }

    /// How many of the Ritz pairs for a shift must be accurate for the wanted ones to be among them.
    fn needed(&self, pairs: &[Ritz], shift: f64) -> usize {
        let distances = Vec::from_iter(pairs.iter().map(|pair| pair.value.norm().recip()));
        let finite = distances.iter().take_while(|&&distance| distance < FURTHEST * distances[0]).count();
        let Some(last) = distances[..finite].get(self.count - 1) else { return finite };
        let offset = if let End::Near(near) = self.end { (near - shift).abs() } else { 0.0 };
        let within = distances.iter().take_while(|&&distance| distance <= MARGIN * last + 2.0 * offset).count();
        within.min(self.most())
    }

    fn most(&self) -> usize {
        2 * self.count + MOST_EXTRA
    }

    /// The operator for a shift from which the wanted modes are the nearest, and are well apart.
    pub(super) fn operator<'s>(
        &self,
        mass: &'s Mass,
        symbol: &Symbol,
        hint: Option<Hint>,
        budget: &Budget,
    ) -> Result<ShiftInvert<'s>, Failure> {
        let at = |shift: f64| ShiftInvert::new(mass, shift, 0, budget);
        let direction = match (self.end, hint) {
            (End::Near(_), Some(hint)) => return at(hint.shift),
            (End::Near(near), None) => return first_near(mass, near, symbol.spacing(), budget),
            (End::Lowest(direction), _) => direction,
        };
        // From here on, values are times the direction.
        let floor = symbol.floor(direction);
        let goal = hint.map_or(f64::INFINITY, |hint| direction * hint.shift);
        if hint.is_some_and(|hint| goal - floor <= hint.width) {
            return at(direction * goal.min(floor));
        }
        // A shift that moves up by less than its distance from the nearest eigenvalue cannot pass one.
        let mut shift = floor - hint.map(|hint| hint.width).or(symbol.spacing()).unwrap_or(1.0);
        for _ in 0..MOST_APPROACHES {
            let operator = at(direction * shift)?;
            let nearest = sound(&operator, budget)?;
            let is_above = nearest.first().is_some_and(|first| direction * first.re > 0.0);
            let is_crowded = nearest.get(2).is_some_and(|third| third.norm() > 0.7 * nearest[0].norm());
            if !(is_above && is_crowded) {
                return Ok(operator);
            }
            shift += APPROACH / nearest[0].norm();
            if shift >= goal {
                return at(direction * goal);
            }
        }
        Err(Failure::Diverged)
    }

    /// The shift for the next level. `is_first_zero` says that the first wanted eigenvalue cannot be told from zero.
    pub(super) fn hint(&self, spectrum: &Spectrum, shift: f64, is_first_zero: bool) -> Hint {
        let values = Vec::from_iter(spectrum.pairs.iter().map(|pair| pair.value.re));
        match self.end {
            End::Lowest(direction) => {
                let lowest = spectrum
                    .pairs
                    .iter()
                    .filter(|pair| pair.is_genuine())
                    .map(|pair| direction * pair.value.re)
                    .fold(direction * values[0], f64::min);
                let width = largest(values.iter().map(|value| direction * value - lowest));
                let width = width.max(0.01 * (lowest - direction * shift).abs());
                // The error of an eigenvalue is a share of its distance from the shift, so a small one needs a near shift.
                let distance = match lowest < direction * shift {
                    true => width,
                    false if is_first_zero => 0.05 * width,
                    false => lowest.abs().max(1e-4 * width).min(0.05 * width),
                };
                Hint { shift: direction * (lowest - distance), width }
            }
            End::Near(near) => {
                // Least squares cannot see a mode that is nearer to the shift than its own error, so the shift keeps clear.
                let width = largest(values.iter().map(|value| (value - near).abs()));
                let clearance = |shift: f64| values.iter().map(|value| (value - shift).abs()).fold(f64::MAX, f64::min);
                let candidates = [-0.05, -0.03, -0.01, 0.01, 0.03, 0.05].map(|share| near + share * width);
                let best = candidates.into_iter().max_by(|&a, &b| clearance(a).total_cmp(&clearance(b)));
                Hint { shift: best.expect("there are candidates"), width }
            }
        }
    }
}

/// The operator for a shift beside `near`, which may itself be an eigenvalue.
fn first_near<'s>(
    mass: &'s Mass,
    near: f64,
    spacing: Option<f64>,
    budget: &Budget,
) -> Result<ShiftInvert<'s>, Failure> {
    let offset = 1e-3 * spacing.or(Some(near.abs()).filter(|size| *size > 0.0)).unwrap_or(1.0);
    ShiftInvert::new(mass, near - offset, 0, budget)
}

/// Rough values of the dominant eigenvalues of an operator.
fn sound(operator: &ShiftInvert, budget: &Budget) -> Result<Vec<c64>, Failure> {
    let apply = |vector: &[f64]| operator.apply(vector, 1e-6, budget);
    let mut subspace = Subspace::new(&apply, operator.mass.space.len(), budget);
    subspace.extend_by_powers(operator.random(1, &mut ChaCha8Rng::seed_from_u64(0), budget)?, SOUNDING_STEPS)?;
    Ok(subspace.ritz_pairs()?.iter().map(|pair| pair.value).collect())
}

/// One search for the wanted modes.
pub(super) struct Search<'a> {
    pub(super) operator: &'a ShiftInvert<'a>,
    pub(super) wanted: Wanted,
    /// The relative residual to reach.
    pub(super) accuracy: f64,
    /// The relative accuracy of each solve.
    pub(super) solve_accuracy: f64,
    pub(super) budget: &'a Budget<'a>,
}

impl Search<'_> {
    /// The modes, from some functions near them and as many random ones as are lacking.
    pub(super) fn from(&self, starts: &[Vec<f64>]) -> Result<Spectrum, Failure> {
        let apply = |vector: &[f64]| self.apply(vector);
        let mut subspace = Subspace::new(&apply, self.operator.mass.space.len(), self.budget);
        let mut block = Vec::from_iter(starts.iter().flat_map(|start| self.operator.frame.vector(start)));
        let lacking = with_guards(self.wanted.count).saturating_sub(starts.len());
        block.extend(self.operator.random(lacking, &mut ChaCha8Rng::seed_from_u64(1), self.budget)?);
        subspace.extend(block)?;
        let pairs = subspace.converge(&|pairs| self.needed(pairs), self.accuracy)?;
        self.spectrum(&subspace, &pairs, false)
    }

    /// The modes in a richer space, from those of a poorer one, with a search for any that those lack.
    ///
    /// Also gives the relative residual in this space of each start at the positions `chosen`.
    pub(super) fn beyond(&self, starts: &[Pair], chosen: &[usize]) -> Result<(Spectrum, Vec<f64>), Failure> {
        let apply = |vector: &[f64]| self.apply(vector);
        let mut subspace = Subspace::new(&apply, self.operator.mass.space.len(), self.budget);
        let vector = |pair: &Pair| self.operator.frame.vector(&pair.function);
        subspace.extend(starts.iter().flat_map(vector).collect())?;
        let defect = |&index: &usize| {
            let own = vector(&starts[index]);
            norm(&moved(&own, self.operator.shift - starts[index].value.re, &subspace.image(&own))) / norm(&own)
        };
        let defects = Vec::from_iter(chosen.iter().map(defect));
        // A digit or two of the error are enough.
        let accuracy = (0.03 * largest(defects.iter().copied()).min(0.1)).max(self.accuracy);
        let needed = |pairs: &[Ritz]| self.needed(pairs);
        let mut pairs = subspace.converge(&needed, accuracy)?;
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        let mut is_complete = false;
        for _ in 0..self.wanted.most() {
            let known = needed(&pairs);
            if known == 0 || known == self.wanted.most() {
                break;
            }
            let kept = &pairs[..with_guards(known).min(pairs.len())];
            let least = pairs[known - 1].value.norm();
            // A missed mode outgrows those that are not kept by `exp(2 √gap)` a step, as Chebyshev's polynomials do.
            let gap = least / kept[kept.len() - 1].value.norm() - 1.0;
            let steps = (6.0 / gap.sqrt()).clamp(10.0, 120.0) as usize;
            subspace.restart(kept);
            subspace.extend_by_powers(self.operator.random(1, &mut rng, self.budget)?, steps)?;
            pairs = subspace.converge(&needed, accuracy)?;
            // A mode that was missed pushes the last known one down the list, or lengthens the list.
            let is_last_kept = pairs[known - 1].value.norm() <= (1.0 + 2.0 * accuracy) * least;
            if is_last_kept && needed(&pairs) <= known {
                is_complete = true;
                break;
            }
        }
        Ok((self.spectrum(&subspace, &pairs, is_complete)?, defects))
    }

    fn apply(&self, vector: &[f64]) -> Result<Vec<f64>, Failure> {
        self.operator.apply(vector, self.solve_accuracy, self.budget)
    }

    fn needed(&self, pairs: &[Ritz]) -> usize {
        self.wanted.needed(pairs, self.operator.shift)
    }

    fn spectrum(&self, subspace: &Subspace, pairs: &[Ritz], is_complete: bool) -> Result<Spectrum, Failure> {
        let accurate = self.needed(pairs);
        let is_finite = |pair: &&Ritz| pair.value.norm() * FURTHEST > pairs[0].value.norm();
        let kept = &pairs[..pairs.iter().take(with_guards(accurate)).take_while(is_finite).count()];
        let residuals = subspace.residuals(kept)?;
        let each = kept.iter().zip(subspace.vectors(kept)).zip(residuals.chunks(self.operator.mass.space.len()));
        let pairs = each.map(|((pair, vector), residual)| Pair {
            value: self.operator.eigenvalue(pair.value),
            function: self.operator.frame.function(&vector),
            residual: norm(residual) / pair.value.norm(),
        });
        Ok(Spectrum { pairs: pairs.collect(), accurate: accurate.min(kept.len()), is_complete })
    }
}
