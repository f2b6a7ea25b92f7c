//! The error of a series, as walks measure it, and the reasons why they may not.

use std::fmt;

use crate::model::{Series, SeriesFormulas};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::Expr;
use serde::{Deserialize, Serialize};

use crate::conditions::{Conditions, Place, compile, evaluate};
use crate::narrow::Suspects;
use crate::walks::{WALKS_EACH, Walks};
use crate::{Failure, IsHalted};

/// The standard errors of the mean square that are added to it.
const CONFIDENCE: f64 = 2.0;
/// The share of the walks' own scatter that is added too. It covers errors that only a rare walk meets.
const SCATTER: f64 = 0.1;
/// The factor on the error for the length of the walks' steps, and for the corners in which no walk starts.
const MARGIN: f64 = 1.25;
/// The visits at which residuals are evaluated between two looks at whether to halt.
const BLOCK: usize = 8192;
/// The points at which the size of the field is sampled.
const SIZE_POINTS: usize = 8192;
/// The variation of a field counts as at least this share of its size, so that a constant has a relative error.
const LEAST_VARIATION: f64 = 1e-6;
/// A residual that stands for less than this share of the field is put down to rounding.
const ROUNDING: f64 = 1e-11;

/// The measured error of a series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The relative L2 error, leaving out an offset.
    pub error: f64,
    /// The size to which the error is relative.
    pub scale: f64,
    /// Plain words for the condition from which most of the error comes.
    pub source: String,
    /// Where the error was largest, such as `x = 0.25, y = 1.0`.
    pub place: String,
}

/// Why the error cannot be measured. Any text is a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The solution depends on this part of the boundary, which has no condition.
    NoCondition(String),
    /// The highest derivatives here are not those of a diffusion.
    NoDiffusion(String),
    /// Nothing, or too little, ties the level of the solution down.
    Endless,
    /// The operator is near its lowest eigenvalue or beyond it.
    Growth,
    /// A formula has a feature here that random points miss.
    Narrow(String),
    /// The formulas have more candidates for such features than can be searched.
    Unsearchable,
    /// A formula has no finite value. The text says which, and where.
    NotFinite(String),
}

impl Doubt {
    pub(crate) fn not_finite(conditions: &Conditions, place: Place, point: &[f64]) -> Self {
        Self::NotFinite(format!("{} is not a finite number at {}", place.noun(), conditions.describe(point)))
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoCondition(place) => write!(
                formatter,
                "the problem has many solutions: they depend on the boundary near {place}, where no condition fixes the \
                 value or the normal derivative; give one, even if it is only a guess at a far edge"
            ),
            Self::NoDiffusion(place) => write!(
                formatter,
                "the problem may be ill-posed: near {place} its equation is neither elliptic nor a diffusion forward in \
                 time, and with more than 3 coordinates no other can be checked; look at the signs of the highest derivatives"
            ),
            Self::Endless => write!(
                formatter,
                "the problem has many solutions or none, or is too stiff to check: next to nothing fixes the level of \
                 the field; give its value on a part of the boundary, or end any time earlier"
            ),
            Self::Growth => write!(
                formatter,
                "the problem may be at a resonance or unstable: a term that feeds the field nearly outweighs diffusion, \
                 or does, and with more than 3 coordinates such a solution cannot be checked; weaken that term"
            ),
            Self::Narrow(place) => write!(
                formatter,
                "a formula has a peak or a layer near {place} that is too narrow to resolve with more than 3 \
                 coordinates; widen it, or solve on a smaller domain around it"
            ),
            Self::Unsearchable => write!(
                formatter,
                "the formulas have too many jumps or peaks to find them all, so one may have been missed; simplify them"
            ),
            Self::NotFinite(what) => write!(formatter, "{what}; keep the formula finite for any value of the field"),
        }
    }
}

/// The Euclidean norm of coefficients. It is the root mean square of their series along the axes of a box, and else about that.
pub(crate) fn norm(coefficients: &[f64]) -> f64 {
    coefficients.iter().map(|own| own * own).sum::<f64>().sqrt()
}

pub(crate) fn root_mean_square(values: &[f64]) -> f64 {
    mean(values.iter().map(|value| value * value)).sqrt()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// Refuses a series whose residual has a feature that walks would miss. There are `suspects` for each place.
pub(crate) fn check_features(
    conditions: &Conditions,
    series: &Series,
    suspects: &[Option<Suspects>; 3],
) -> Result<(), Doubt> {
    let size = norm(&series.coefficients);
    for condition in conditions.stated() {
        let suspects = suspects[condition.place as usize].as_ref().ok_or(Doubt::Unsearchable)?;
        let formulas = SeriesFormulas::new(series, &condition.slopes);
        let strata = conditions.strata(condition.place);
        // The response is taken at typical points, since a narrow feature of a coefficient must not hide in its own.
        let typical = conditions.draw(condition.place, 256, &mut ChaCha8Rng::seed_from_u64(0));
        let slopes = evaluate(&formulas, &series.coefficients, &typical);
        let response = mean((0..typical.len()).map(|point| condition.response(&slopes, point)));
        if let Some(point) = suspects.missed(&strata, ROUNDING * size * response, &compile(series, &condition.residual))
        {
            return Err(Doubt::Narrow(conditions.describe(&point)));
        }
    }
    Ok(())
}

/// Sums the residuals of a series along walks. Each sum is scaled by the root of its start's share in a mean square.
pub(crate) fn measure(
    conditions: &Conditions,
    series: &Series,
    walks: &Walks,
    is_halted: IsHalted,
) -> Result<Estimate, Failure> {
    let mut samples = vec![0.0; walks.starts.len() * WALKS_EACH];
    let mut source = (Place::Inside, 0.0);
    for condition in conditions.stated() {
        let visits = &walks.visits[condition.place as usize];
        let mut own = vec![0.0; samples.len()];
        let residual = compile(series, &condition.residual);
        let mut residuals = Vec::new();
        for block in Vec::from_iter(0..visits.points.len()).chunks(BLOCK) {
            if is_halted() {
                return Err(Failure::Halted);
            }
            residuals.extend(residual(&visits.points.select(block)));
        }
        for (point, (&(walk, weight), residual)) in visits.weights.iter().zip(residuals).enumerate() {
            own[walk] += walks.shares[walk / WALKS_EACH].sqrt() * weight * residual;
            if !own[walk].powi(2).is_finite() {
                return Err(Failure::Doubt(Doubt::not_finite(conditions, condition.place, &visits.points.row(point))));
            }
        }
        let size = root_mean_square(&means(&own));
        if size > source.1 {
            source = (condition.place, size);
        }
        samples.iter_mut().zip(own).for_each(|(sample, own)| *sample += own);
    }

    let scale = variation(&sample(conditions, series));
    // Dividing first keeps fourth powers in range, whatever the units are.
    samples.iter_mut().for_each(|sample| *sample /= scale);
    let errors = means(&samples);
    // The square of a mean of few walks is too large by its variance, which their scatter gives without bias.
    let scatter = |(own, error): (&[f64], &f64)| {
        mean(own.iter().map(|sample| (sample - error).powi(2))) / (WALKS_EACH - 1) as f64
    };
    let scatters = Vec::from_iter(samples.chunks(WALKS_EACH).zip(&errors).map(scatter));
    let squares = Vec::from_iter(errors.iter().zip(&scatters).map(|(error, scatter)| error * error - scatter));
    let square = mean(squares.iter().copied());
    let standard_error = (mean(squares.iter().map(|own| (own - square).powi(2))) / squares.len() as f64).sqrt();
    let bound = square.max(0.0) + CONFIDENCE * standard_error + SCATTER * mean(scatters.into_iter());
    let worst = (0..errors.len()).max_by(|&a, &b| errors[a].abs().total_cmp(&errors[b].abs())).unwrap_or(0);
    Ok(Estimate {
        error: (MARGIN * bound.sqrt()).min(f64::MAX),
        scale,
        source: source.0.noun().to_owned(),
        place: conditions.describe(&walks.starts.row(worst)),
    })
}

/// The mean of the walks from each start.
fn means(samples: &[f64]) -> Vec<f64> {
    samples.chunks(WALKS_EACH).map(|own| mean(own.iter().copied())).collect()
}

/// The values of a series at random points.
pub(crate) fn sample(conditions: &Conditions, series: &Series) -> Vec<f64> {
    compile(series, &Expr::field(0))(&conditions.draw(Place::Inside, SIZE_POINTS, &mut ChaCha8Rng::seed_from_u64(0)))
}

/// The root mean square of a field's values about the value in its range that is nearest to zero, such as 293 K.
fn variation(values: &[f64]) -> f64 {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let offset = 0f64.max(least).min(greatest);
    let about_offset = root_mean_square(&Vec::from_iter(values.iter().map(|value| value - offset)));
    about_offset.max(LEAST_VARIATION * offset.abs()).max(f64::MIN_POSITIVE)
}
