//! Confidence intervals over seeds, with an allowance for judging a claim more than once.

use seamline_plot::statistics::{deviation, mean};

/// A number of seeds at which a claim is judged, with the 98% quantiles for that many.
pub(crate) struct Look {
    pub(crate) seeds: usize,
    /// Of Student's distribution with `seeds - 1` degrees of freedom.
    student: f64,
    /// Of the F distribution with as many in both the numerator and the denominator.
    fisher: f64,
}

/// A tail of 2% at each look adds up to 4.9% over all three, as in the sequential tests of Pocock (1977).
pub(crate) const LOOKS: [Look; 3] = [
    Look { seeds: 3, student: 4.849, fisher: 49.0 },
    Look { seeds: 5, student: 2.999, fisher: 10.9 },
    Look { seeds: 10, student: 2.398, fisher: 4.325 },
];

/// The values within `radius` of `centre`.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) centre: f64,
    pub(crate) radius: f64,
}

impl Interval {
    pub(crate) fn low(self) -> f64 {
        self.centre - self.radius
    }

    pub(crate) fn high(self) -> f64 {
        self.centre + self.radius
    }
}

impl Look {
    /// The last look that so many seeds allow.
    pub(crate) fn latest(seeds: usize) -> Option<&'static Self> {
        LOOKS.iter().rfind(|look| look.seeds <= seeds)
    }

    /// The first look that needs more seeds than these.
    pub(crate) fn next(seeds: usize) -> Option<&'static Self> {
        LOOKS.iter().find(|look| look.seeds > seeds)
    }

    /// The interval on the mean of this look's values, which are the first ones.
    pub(crate) fn mean(&self, values: &[f64]) -> Interval {
        let standard_error = self.deviation(values) / (self.seeds as f64).sqrt();
        Interval { centre: mean(&values[..self.seeds]), radius: self.student * standard_error }
    }

    /// The interval on the logarithm of a ratio of two deviations.
    pub(crate) fn log_ratio_of_deviations(&self, numerator: &[f64], denominator: &[f64]) -> Interval {
        let ratio = self.deviation(numerator) / self.deviation(denominator);
        Interval { centre: ratio.ln(), radius: self.fisher.ln() / 2.0 }
    }

    fn deviation(&self, values: &[f64]) -> f64 {
        deviation(&values[..self.seeds]).expect("a look has several seeds")
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The share of trials on two equal normal rows in which some look puts the first below the second.
    fn false_verdicts(interval: impl Fn(&Look, &[f64], &[f64]) -> Interval) -> f64 {
        const TRIALS: usize = 40_000;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        // The Box-Muller transform.
        let mut normal =
            |_| (-2.0 * rng.random::<f64>().ln()).sqrt() * (std::f64::consts::TAU * rng.random::<f64>()).cos();
        let is_false = |_: &usize| {
            let first = Vec::from_iter((0..10).map(&mut normal));
            let second = Vec::from_iter((0..10).map(&mut normal));
            LOOKS.iter().any(|look| interval(look, &first, &second).high() < 0.0)
        };
        (0..TRIALS).filter(is_false).count() as f64 / TRIALS as f64
    }

    #[test]
    fn all_looks_together_err_once_in_twenty_times() {
        let of_means = false_verdicts(|look, differences, _| look.mean(differences));
        let of_deviations = false_verdicts(Look::log_ratio_of_deviations);
        for share in [of_means, of_deviations] {
            assert!((0.045..0.054).contains(&share), "{share}");
        }
    }
}
