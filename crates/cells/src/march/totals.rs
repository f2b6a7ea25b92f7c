//! What the slabs of a pass add up to.

use serde::{Deserialize, Serialize};

use crate::SAFETY;
use crate::answer::{Doubt, Estimate, Source};
use crate::dense::largest;
use crate::measure::{Leftover, yardsticks};
use crate::norms::{Spread, Tally};

/// A field that has died away is resolved relative to this share of its largest size.
const LEAST_SIZE: f64 = 0.1;

/// Means over the time so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Totals {
    /// By field, its spread.
    spreads: Vec<Spread>,
    /// By field, the mean square of the difference between the two solutions.
    squares: Vec<f64>,
    tally: Tally,
    /// By field, the scale that the equations give it.
    balanced: Vec<f64>,
    /// By field, the largest variation so far.
    peaks: Vec<f64>,
    /// By field, a lower bound of its variation over all the time, from the first slab that was tried.
    pub(super) expected: Vec<f64>,
    /// The mean square of what the richer solution leaves of the misfits.
    leftover: f64,
    violation: f64,
    /// The largest error that any slab has added, and where.
    source: Option<(f64, Source)>,
    pub(super) doubts: Vec<Doubt>,
    /// The time by which the two solutions had parted for good.
    pub(super) lost_at: Option<f64>,
}

/// What one slab adds.
pub(super) struct Addition<'a> {
    /// Its share of the time so far.
    pub(super) share: f64,
    pub(super) spreads: &'a [Spread],
    /// By field, the root mean square of the difference between the two solutions.
    pub(super) differences: &'a [f64],
    pub(super) tally: Tally,
    pub(super) balanced: &'a [f64],
    pub(super) leftover: &'a Leftover,
}

impl Totals {
    pub(super) fn add(&mut self, Addition { share, spreads, differences, tally, balanced, leftover }: Addition) {
        self.tally.add(&tally, share);
        if self.spreads.is_empty() {
            self.spreads = spreads.to_vec();
            for list in [&mut self.squares, &mut self.balanced, &mut self.peaks] {
                list.resize(spreads.len(), 0.0);
            }
        }
        let mix = |mean: &mut f64, new: f64| *mean += share * (new - *mean);
        for (field, spread) in spreads.iter().enumerate() {
            self.spreads[field] = self.spreads[field].with(spread, share);
            self.peaks[field] = self.peaks[field].max(spread.variation()).max(self.spreads[field].variation());
            mix(&mut self.squares[field], differences[field].powi(2));
            mix(&mut self.balanced[field], balanced[field]);
        }
        mix(&mut self.leftover, leftover.floor().powi(2));
        mix(&mut self.violation, leftover.violation());
    }

    /// Keeps the source of an error if it is the largest so far.
    pub(super) fn blame(&mut self, error: f64, source: impl FnOnce() -> Source) {
        if self.source.as_ref().is_none_or(|(most, _)| error > *most) {
            self.source = Some((error, source()));
        }
    }

    /// The least size against which the error that a slab adds to a field is measured.
    pub(super) fn least_size(&self, field: usize) -> f64 {
        let peak = self.peaks.get(field).map_or(0.0, |peak| LEAST_SIZE * peak);
        self.expected.get(field).map_or(peak, |expected| expected.max(peak))
    }

    /// The largest relative error so far.
    pub(super) fn error(&self) -> f64 {
        largest(self.squares.iter().zip(&self.peaks).map(|(square, peak)| square.sqrt() / peak))
    }

    /// The estimate for the time so far.
    pub(super) fn estimate(&self) -> Estimate {
        let norms = Vec::from_iter(self.squares.iter().map(|square| square.sqrt()));
        let scales = yardsticks(&self.spreads, &norms, &self.balanced);
        let floor = self.leftover.sqrt() + self.violation + f64::from(self.lost_at.is_some());
        let errors = Vec::from_iter(
            self.tally.relative(&self.spreads, &scales).iter().map(|error| (SAFETY * error).hypot(floor)),
        );
        Estimate {
            errors: Some(errors).filter(|errors| errors.iter().all(|error| error.is_finite())),
            scales,
            source: self.source.clone().map(|(_, source)| source),
            doubts: self.doubts.clone(),
            notes: Vec::new(),
        }
    }
}
