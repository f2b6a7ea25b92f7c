//! Where a solution is worth looking at: its extremes, and the times and slices that show it.

mod extremes;
mod slices;
mod stops;
mod times;

pub(crate) use extremes::{Extreme, cloud, faces};
use seamline_results::Located;
pub(crate) use stops::{Stops, round_below};

use crate::shown::Shown;

/// What a search of the whole domain, and of all of any time, has found of a run.
pub(crate) struct Survey<'a> {
    pub(crate) shown: Shown<'a>,
    /// By quantity, the minimum and the maximum. `None` if it is nowhere finite.
    pub(crate) extremes: Vec<Option<[Extreme; 2]>>,
    /// Points of the domain, which are denser where the cells are smaller.
    sample: Located,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(shown: Shown<'a>) -> Self {
        let (extremes, sample) = extremes::search(&shown);
        Self { shown, extremes, sample }
    }

    /// The minimum and the maximum of a quantity, or NaN.
    pub(crate) fn range(&self, quantity: usize) -> [f64; 2] {
        self.extremes[quantity].as_ref().map_or([f64::NAN; 2], |[low, high]| [low.value, high.value])
    }

    /// Where the extremes are, with each quantity's maximum before its minimum.
    pub(crate) fn peaks(&self) -> impl Iterator<Item = &Extreme> {
        self.extremes.iter().flatten().flat_map(|[low, high]| [high, low])
    }

    /// A difference between two values of a quantity, as a share of its range. It is 0 where that has no meaning.
    fn share(&self, quantity: usize, difference: f64) -> f64 {
        let [low, high] = self.range(quantity);
        Some(difference.abs() / (high - low)).filter(|share| share.is_finite()).unwrap_or(0.0)
    }
}

/// A view that spans this share of what the best one spans is as good as that.
const NEARLY_BEST: f64 = 0.9;
