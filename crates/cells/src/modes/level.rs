//! One level of the search for modes: the modes on one mesh, and their errors against those of a richer space.

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use super::Mode;
use super::causes::Causes;
use super::krylov::remove_span;
use super::normalise::{InnerProduct, is_complex};
use super::pencil::{Frame, Mass, ShiftInvert};
use super::search::{End, Hint, Pair, Search, Spectrum, Wanted};
use super::symbol::Symbol;
use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved, norm};
use crate::measure::Conditioning;
use crate::mesh::{self, ENRICHMENT, Shape};
use crate::space::{Space, fields_of};
use crate::steady::unseen_rule;
use crate::{SAFETY, TRUSTED};

/// The most by which the true error is taken to exceed the distance from the richer space. It holds until two levels can be compared.
const MOST_SATURATION: f64 = 4.0;

/// In a mode that has less than this share of a field, that field's error is measured against the share.
const LEAST_SHARE: f64 = 0.05;

/// The relative error that rounding leaves in a solve at best, which is the weight of the constraints times ten roundings.
const ROUNDING: f64 = 2e-11;

/// What each level hands on to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Known {
    hint: Option<Hint>,
    /// The modes in the last richer space, with those beside them.
    starts: Vec<Cells>,
    /// For each wanted eigenvalue, its value on the last mesh, and its difference and its change there.
    previous: Vec<[f64; 3]>,
    /// The error that rounding can cause, once it is clear that the modes are isolated.
    rounding: Option<f64>,
}

/// What one level has found.
pub(super) struct Level {
    /// The first mode, with the largest errors of all.
    pub(super) answer: Answer,
    pub(super) modes: Vec<Mode>,
    pub(super) known: Known,
    /// By cell, the error that refining it would remove.
    pub(super) sources: Vec<f64>,
    pub(super) shapes: Vec<Shape>,
    /// The largest error that refining can lower.
    pub(super) error: f64,
    /// Whether a doubt has been raised that refining would not remove.
    pub(super) is_hopeless: bool,
}

/// What a level is to do.
pub(super) struct Task<'a> {
    pub(super) mass: &'a Mass<'a>,
    pub(super) symbol: &'a Symbol<'a>,
    pub(super) wanted: Wanted,
    pub(super) known: &'a Known,
    /// The error that the modes are expected to have.
    pub(super) expected: f64,
    /// The error that they are to have in the end.
    pub(super) tolerance: f64,
    pub(super) budget: &'a Budget<'a>,
}

/// One wanted mode in both spaces.
pub(super) struct Comparison<'a> {
    /// In the poorer space, with its function as one of the richer space.
    pub(super) own: &'a Pair,
    richer: &'a Pair,
    /// The poorer pair's relative residual in the richer space.
    pub(super) defect: f64,
    /// The error of the eigenvalue, but for what both spaces miss.
    change: f64,
}

impl Task<'_> {
    /// Gives `None` if the mesh holds fewer modes than are wanted.
    pub(super) fn solve(&self) -> Result<Option<Level>, Failure> {
        let Self { mass, wanted, known, budget, .. } = *self;
        let space = mass.space;
        let accuracy = (0.01 * self.expected).max(1e-12);
        let solve_accuracy = (1e-3 * self.tolerance).clamp(ROUNDING, 1e-9);
        let operator = wanted.operator(mass, self.symbol, known.hint, budget)?;
        let shift = operator.shift;
        budget.spend(known.starts.len() as f64 * space.evaluation_work())?;
        let starts = Vec::from_iter(known.starts.iter().map(|start| space.project(&fields_of(start))));
        let coarse = Search { operator: &operator, wanted, accuracy, solve_accuracy, budget }.from(&starts)?;
        let chosen = wanted.select(&coarse);
        if chosen.len() < wanted.count {
            return Ok(None);
        }
        let weakness =
            known.rounding.is_none().then(|| operator.linearised.weakest_mode(&operator.frame.scales, budget));
        let weakness = weakness.transpose()?.map(|mode| mode.singular_value);
        drop(operator);

        let rich = Space::new(space.formulation, mesh::enriched(&space.mesh), budget)?;
        let rich_mass = Mass::new(&rich, Some(&mass.least_scales), budget)?;
        let operator = ShiftInvert::new(&rich_mass, shift, ENRICHMENT, budget)?;
        let embedded = |pair: &Pair| Pair { function: rich.embed(space, &pair.function), ..*pair };
        let embedded = Vec::from_iter(coarse.pairs.iter().map(embedded));
        let (richer, defects) =
            Search { operator: &operator, wanted, accuracy, solve_accuracy, budget }.beyond(&embedded, &chosen)?;
        let partners = wanted.select(&richer);
        if partners.len() < wanted.count {
            return Ok(None);
        }
        let compare = |((&own, &partner), defect): ((&usize, &usize), f64)| {
            Comparison::new(&embedded[own], &richer.pairs[partner], defect + solve_accuracy, shift)
        };
        let compared = Vec::from_iter(chosen.iter().zip(&partners).zip(defects).map(compare));
        let factors = Vec::from_iter(saturations(&known.previous, &compared, shift).iter().map(|own| SAFETY * own));
        let errors = Vec::from_iter(compared.iter().zip(&factors).map(|(mode, factor)| factor * mode.change));
        let clusters = clusters(&richer, &partners, &errors);
        let inner = InnerProduct::new(space);
        let mut functions: Vec<Vec<f64>> = Vec::new();
        for (&own, cluster) in chosen.iter().zip(&clusters) {
            let earlier = functions.iter().zip(&partners).filter(|(_, partner)| cluster.contains(partner));
            functions.push(inner.normalised(&coarse.pairs[own].function, earlier.map(|(function, _)| function)));
        }

        let sizes = yardsticks(&compared, &errors, &richer);
        let mut by_mode = Vec::new();
        let mut first_richer = None;
        for (index, (function, cluster)) in functions.iter().zip(&clusters).enumerate() {
            let function = rich.embed(space, function);
            let nearest = nearest_in(&operator.frame, &function, cluster.iter().map(|&own| &richer.pairs[own]));
            let distances = distances(&rich, &operator.frame.scales, &function, &nearest).into_iter();
            by_mode.push(Vec::from_iter(distances.map(|own| (factors[index] * own).max(errors[index] / sizes[index]))));
            first_richer.get_or_insert(nearest);
        }

        let balanced = operator.frame.scales.clone();
        let causes = Causes::new(operator, &compared, &by_mode, budget)?;
        let mut estimate = Estimate { scales: balanced.clone(), source: Some(causes.source), ..Estimate::default() };
        let refinable = |error: f64| error.hypot(causes.floor) + causes.violation;
        let by_field = (0..balanced.len()).map(|field| refinable(largest(by_mode.iter().map(|own| own[field]))));
        let by_field = Vec::from_iter(by_field);
        let error = largest(by_field.iter().copied());
        if !error.is_finite() {
            return Err(Failure::Diverged);
        }
        estimate.doubts.extend(complex_pair(&compared, shift));
        estimate.doubts.extend(unseen_rule(&rich));
        let mut rounding = known.rounding;
        if let Some(weakness) = weakness {
            let conditioning = Conditioning::new(weakness, &causes.root, &balanced, budget)?;
            rounding = conditioning.is_settled().then_some(conditioning.error);
            if conditioning.is_singular() {
                estimate.doubts.push(conditioning.doubt(&rich, &balanced));
            }
        }
        // A mode below the shift shows that the bound from the coefficients was none, and there may be lower ones still.
        let is_past = |pair: &Pair| match wanted.end {
            End::Lowest(direction) => pair.is_genuine() && direction * (pair.value.re - shift) < 0.0,
            End::Near(_) => false,
        };
        let is_sure = rounding.is_some() && richer.is_complete && !richer.pairs.iter().any(is_past);
        if is_sure || error > TRUSTED.max(self.tolerance) {
            estimate.errors = Some(by_field.iter().map(|error| error + rounding.unwrap_or(0.0)).collect());
        }
        let is_complex = is_complex(space.formulation.problem);
        estimate.notes.extend(shared_eigenvalues(&partners, &clusters, 1 + usize::from(is_complex)));

        let mode = |((mode, function), error): ((&Comparison, Vec<f64>), &f64)| {
            let unseen =
                (causes.floor + causes.violation + rounding.unwrap_or(0.0)) * (mode.richer.value.re - shift).abs();
            Mode { eigenvalue: mode.richer.value.re, error: error + unseen, model: space.model(function) }
        };
        let modes = Vec::from_iter(compared.iter().zip(functions).zip(&errors).map(mode));
        if is_complex && is_sure && error < TRUSTED && modes.chunks(2).any(|pair| !pair[0].shares_eigenvalue(&pair[1]))
        {
            estimate.doubts.push(Doubt::NotComplexLinear);
        }
        let modes = if is_complex { inner.without_twins(&modes) } else { modes };
        let first = &modes[0];
        let known = Known {
            hint: Some(wanted.hint(&richer, shift, sizes[0] != first.eigenvalue.abs())),
            previous: compared.iter().map(|mode| [mode.own.value.re, mode.difference(), mode.change]).collect(),
            starts: richer.pairs.iter().map(|pair| rich.model(pair.function.clone())).collect(),
            rounding,
        };
        Ok(Some(Level {
            is_hopeless: estimate.doubts.iter().any(|doubt| !matches!(doubt, Doubt::Unseen(_))),
            answer: Answer {
                model: first.model.clone(),
                richer: rich.model(first_richer.expect("a mode is wanted")),
                unknowns: vec![Inferred {
                    richer: first.eigenvalue + first.error,
                    ..Inferred::unfitted(first.eigenvalue)
                }],
                estimate,
            },
            modes,
            known,
            sources: causes.sources,
            shapes: causes.shapes,
            error,
        }))
    }
}

impl<'a> Comparison<'a> {
    fn new(own: &'a Pair, richer: &'a Pair, defect: f64, shift: f64) -> Self {
        let mut comparison = Self { own, richer, defect, change: 0.0 };
        // The difference of two eigenvalues may vanish by chance. A residual does not, and bounds it (Bauer and Fike).
        let by_residual = (defect + richer.residual) * (richer.value - shift).norm();
        comparison.change = comparison.difference().max(by_residual) + richer.value.im.abs();
        comparison
    }

    fn difference(&self) -> f64 {
        (self.own.value.re - self.richer.value.re).hypot(self.own.value.im.abs() - self.richer.value.im.abs())
    }
}

/// By mode, the factor by which its error on the last mesh has turned out larger than its distance from the richer space.
///
/// Near a singularity, two more degrees remove only part of the error. No mode has less than the largest errors have.
fn saturations(previous: &[[f64; 3]], compared: &[Comparison], shift: f64) -> Vec<f64> {
    if previous.is_empty() {
        return vec![MOST_SATURATION; compared.len()];
    }
    let relative = |([value, difference, change], now): (&[f64; 3], &Comparison)| {
        [(value - now.richer.value.re).abs(), *difference, *change].map(|own| own / (now.richer.value - shift).norm())
    };
    let pairs = Vec::from_iter(previous.iter().zip(compared).map(relative));
    let [error, measured] = [0, 1].map(|which| largest(pairs.iter().map(|pair| pair[which])));
    pairs.iter().map(|pair| (pair[0] / pair[2]).max(error / measured).clamp(1.0, MOST_SATURATION)).collect()
}

/// For each wanted mode, the positions of the richer pairs whose eigenvalues cannot be told from its own.
///
/// Any combination of the modes of a repeated eigenvalue is a mode, so only the distance from their span is an error.
fn clusters(richer: &Spectrum, partners: &[usize], errors: &[f64]) -> Vec<Vec<usize>> {
    let of_mode = |(&partner, &error): (&usize, &f64)| {
        let is_close = |&other: &usize| {
            let its_error = partners.iter().position(|&own| own == other).map_or(error, |mode| errors[mode]);
            (richer.pairs[other].value.re - richer.pairs[partner].value.re).abs() <= error + its_error
        };
        (0..richer.pairs.len()).filter(is_close).collect()
    };
    partners.iter().zip(errors).map(of_mode).collect()
}

/// The combination of some modes that is nearest to a function.
fn nearest_in<'a>(frame: &Frame, function: &[f64], modes: impl Iterator<Item = &'a Pair>) -> Vec<f64> {
    let mut span = Vec::new();
    for mode in modes {
        let mut vector = frame.vector(&mode.function);
        for _ in 0..2 {
            remove_span(&mut vector, &span, function.len());
        }
        let size = norm(&vector);
        span.extend(vector.iter().map(|entry| entry / size));
    }
    let mut rest = frame.vector(function);
    remove_span(&mut rest, &span, function.len());
    moved(function, -1.0, &frame.function(&rest))
}

/// By field, the distance between two functions, relative to the first. `balanced` has the scales of the fields.
fn distances(space: &Space, balanced: &[f64], function: &[f64], other: &[f64]) -> Vec<f64> {
    let sizes = space.norms(function);
    let whole = largest(sizes.iter().zip(balanced).map(|(size, scale)| size / scale));
    let differences = space.norms(&moved(function, -1.0, other)).into_iter().zip(sizes).zip(balanced);
    differences.map(|((difference, size), scale)| difference / size.max(LEAST_SHARE * whole * scale)).collect()
}

/// For each wanted eigenvalue, the size to which its error is relative: its own, unless it cannot be told from zero, as
/// that of a rigid motion. Then it is the least that can.
fn yardsticks(compared: &[Comparison], errors: &[f64], richer: &Spectrum) -> Vec<f64> {
    let is_zero = |(mode, error): &(&Comparison, &f64)| mode.richer.value.re.abs() <= **error;
    let noise = largest(compared.iter().zip(errors).filter(is_zero).map(|(_, error)| *error));
    let sizes = richer.pairs.iter().map(|pair| pair.value.norm());
    let least = sizes.filter(|&size| size > 10.0 * noise).reduce(f64::min).unwrap_or(noise);
    compared.iter().zip(errors).map(|own| if is_zero(&own) { least } else { own.0.richer.value.re.abs() }).collect()
}

/// The doubt that a wanted eigenvalue is complex, once both spaces agree on that.
fn complex_pair(compared: &[Comparison], shift: f64) -> Option<Doubt> {
    compared.iter().find_map(|mode| {
        let value = mode.richer.value;
        let size = (value - shift).norm();
        let is_resolved = mode.difference() < (1e-3 * size).min(0.01 * value.im.abs());
        (is_resolved && value.im.abs() > 1e-4 * size).then(|| Doubt::ComplexEigenvalue(value.re, value.im.abs()))
    })
}

/// A sentence on the wanted modes that share an eigenvalue with another, if there are any.
/// Each mode is there as so many `twins`.
fn shared_eigenvalues(partners: &[usize], clusters: &[Vec<usize>], twins: usize) -> Option<String> {
    let is_cut = |cluster: &Vec<usize>| cluster.iter().any(|own| !partners.contains(own));
    let more = if clusters.iter().any(is_cut) { "; one of them has further modes beyond `count`" } else { "" };
    clusters.iter().any(|cluster| cluster.len() > twins).then(|| {
        format!(
            "some eigenvalues are equal within their errors, and any combination of their modes is a mode too{more}"
        )
    })
}
