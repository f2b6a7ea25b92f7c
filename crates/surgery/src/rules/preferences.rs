//! How much each gradient counts, for the methods that take that as a setting.

use crate::{Error, Gram};

/// By default, every nonzero gradient counts the same.
#[derive(Default)]
pub(crate) struct Preferences(Option<Vec<f64>>);

impl Preferences {
    pub(crate) fn new(values: &[f64]) -> Result<Self, Error> {
        for &value in values {
            Error::check_not_negative("a preference", value)?;
        }
        Error::check_setting("the sum of the preferences", "above 0", values.iter().sum(), |sum| sum > 0.0)?;
        Ok(Self(Some(values.to_vec())))
    }

    /// The preferences at a scale where the largest is one.
    pub(super) fn relative(&self) -> impl Fn(usize) -> f64 {
        let largest = self.0.iter().flatten().copied().fold(0.0, f64::max);
        move |row| self.0.as_ref().map_or(1.0, |values| values[row] / largest)
    }

    /// The weights of the update before surgery. By default that is the mean.
    pub(super) fn weights(&self, gram: &Gram) -> Vec<f64> {
        let share = (gram.nonzero().count() as f64).recip();
        let mut weights = vec![0.0; gram.norms().len()];
        for row in gram.nonzero() {
            weights[row] = self.0.as_ref().map_or(share, |values| values[row]);
        }
        weights
    }

    /// The same update as coefficients of `u`.
    pub(super) fn coefficients(&self, gram: &Gram) -> Vec<f64> {
        self.weights(gram).into_iter().zip(gram.norms()).map(|(weight, norm)| weight * norm).collect()
    }
}
