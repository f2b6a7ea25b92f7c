//! Foretells the cells' error from the way in which it has fallen.

use serde::{Deserialize, Serialize};

/// The rate is measured over at least this factor in work.
const WINDOW: f64 = 4.0;

/// Higher degrees make the error of a smooth solution fall ever faster, so the measured rate is raised by this factor.
const OPTIMISM: f64 = 1.5;

/// The rate until one can be measured, and the least that is believed.
const FIRST_RATE: f64 = 2.0;
const LEAST_RATE: f64 = 0.5;

/// The law `error = constant / work^rate`, through the cells' latest estimate.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Forecast {
    /// The work and the estimated error of each answer that was better than those before.
    course: Vec<[f64; 2]>,
}

impl Forecast {
    /// Takes note of the best error after some work.
    pub(super) fn add(&mut self, work: f64, error: f64) {
        if error < self.course.last().map_or(f64::INFINITY, |[_, least]| *least) {
            self.course.push([work, error]);
        }
    }

    /// The error after this much work in all. It is infinite until an error has been measured.
    pub(super) fn error_after(&self, work: f64) -> f64 {
        self.course.last().map_or(f64::INFINITY, |[spent, error]| error * (spent / work).min(1.0).powf(self.rate()))
    }

    /// The work in all that an error takes. It is zero until an error has been measured.
    pub(super) fn work_for(&self, goal: f64) -> f64 {
        self.course.last().map_or(0.0, |[spent, error]| spent * (error / goal).powf(1.0 / self.rate()))
    }

    fn rate(&self) -> f64 {
        let Some([work, error]) = self.course.last() else { return FIRST_RATE };
        let earlier = self.course.iter().rfind(|[earlier, _]| WINDOW * earlier <= *work);
        earlier.map_or(FIRST_RATE, |[work_then, error_then]| {
            (OPTIMISM * (error_then / error).ln() / (work / work_then).ln()).max(LEAST_RATE)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_fall_is_carried_on() {
        let mut forecast = Forecast::default();
        for [work, error] in [[1.0, 1.0], [10.0, 0.9], [50.0, 2.0], [100.0, 9e-3]] {
            forecast.add(work, error);
        }
        // Two digits for a factor of ten in work are taken for three.
        assert!((forecast.error_after(1e3) / 9e-6 - 1.0).abs() < 1e-9);
        assert!((forecast.work_for(9e-6) / 1e3 - 1.0).abs() < 1e-9);
    }
}
