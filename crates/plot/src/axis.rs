//! Axes: their range, their ticks, and the place of a value along them.

/// Values are clamped to this size, so that the difference of two is finite.
const LARGEST: f64 = 1e300;

/// An axis of a line plot.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    log: bool,
    pub(crate) range: Option<[f64; 2]>,
}

impl Axis {
    /// A linear axis that fits the data.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, range: None }
    }

    /// A logarithmic axis that fits the positive data.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Fixes the range. Data outside it is clipped.
    pub fn range(self, range: [f64; 2]) -> Self {
        Self { range: Some(range), ..self }
    }

    /// The fixed range, or else that of `values` with `margin` of its length added at each end.
    pub(crate) fn span(&self, values: impl IntoIterator<Item = f64>, margin: f64) -> Span {
        match self.range {
            Some(range) => Span::covering(range, self.log),
            None => Span::covering(values, self.log).widened(1.0 + 2.0 * margin),
        }
    }
}

/// The least and the greatest of the finite `values`.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// A range of finite, positive length. The ends of a logarithmic one are exponents of ten.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    low: f64,
    high: f64,
    log: bool,
}

/// A labelled place on an axis, from 0 at its low end to 1 at its high end.
pub(crate) struct Tick {
    pub(crate) fraction: f64,
    pub(crate) label: String,
}

impl Span {
    pub(crate) fn covering(values: impl IntoIterator<Item = f64>, log: bool) -> Self {
        let [low, high] = extent(values.into_iter().filter_map(|value| coordinate(value, log))).unwrap_or([0.0, 1.0]);
        let size = low.abs().max(high.abs());
        let margin = match (high - low > (1e-9 * size).max(1.0 / LARGEST), log || size < 1.0 / LARGEST) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            (false, false) => 0.1 * size,
        };
        Self { low: low - margin, high: high + margin, log }
    }

    /// The values at its two ends.
    pub(crate) fn ends(self) -> [f64; 2] {
        [self.value(0.0), self.value(1.0)]
    }

    pub(crate) fn is_log(self) -> bool {
        self.log
    }

    pub(crate) fn length(self) -> f64 {
        self.high - self.low
    }

    pub(crate) fn widened(self, factor: f64) -> Self {
        self.with_length(factor * self.length())
    }

    /// The span of this `length` about the same centre.
    pub(crate) fn with_length(self, length: f64) -> Self {
        let margin = 0.5 * (length - self.length());
        Self { low: self.low - margin, high: self.high + margin, ..self }
    }

    /// Where `value` lies, 0 and 1 being the ends, or `None` if an axis of this kind has no place for it.
    pub(crate) fn fraction(self, value: f64) -> Option<f64> {
        coordinate(value, self.log).map(|coordinate| (coordinate - self.low) / self.length())
    }

    /// The inverse of [`Self::fraction`].
    pub(crate) fn value(self, fraction: f64) -> f64 {
        let coordinate = self.low + fraction * self.length();
        if self.log { 10f64.powf(coordinate) } else { coordinate }
    }

    /// Round values that divide the span into at most about `intervals` parts.
    pub(crate) fn ticks(self, intervals: f64) -> Vec<Tick> {
        // One tick gives no scale, so a short axis takes closer ones.
        let mut attempts = [2.0, 3.0, 4.0, 5.0].into_iter().map(|least| self.round_ticks(intervals.max(least)));
        attempts.find(|ticks| ticks.len() > 1).unwrap_or_default()
    }

    fn round_ticks(self, intervals: f64) -> Vec<Tick> {
        let values = if !self.log || self.length() < 0.8 {
            round_multiples(self.value(0.0), self.value(1.0), intervals, 0.0)
        } else if self.length() < 2.0 {
            let decades = self.low.floor() as i32..=self.high.floor() as i32;
            decades.flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(decade))).collect()
        } else {
            round_multiples(self.low, self.high, intervals, 1.0).into_iter().map(|power| 10f64.powf(power)).collect()
        };
        let largest = self.value(0.0).abs().max(self.value(1.0).abs());
        let scientific = !(5e-3..1e6).contains(&largest) || (self.log && self.low < -3.0);
        let tick = |value| {
            let fraction = self.fraction(value).filter(|fraction| (-1e-6..1.0 + 1e-6).contains(fraction))?;
            Some(Tick { fraction: fraction.clamp(0.0, 1.0), label: number(value, 12, scientific) })
        };
        values.into_iter().filter_map(tick).collect()
    }
}

fn coordinate(value: f64, log: bool) -> Option<f64> {
    let coordinate = if log { value.log10() } else { value };
    coordinate.is_finite().then(|| coordinate.clamp(-LARGEST, LARGEST))
}

/// The multiples, from just below `low` to just above `high`, of a step of 1, 2 or 5 times a power of ten.
fn round_multiples(low: f64, high: f64, intervals: f64, least_step: f64) -> Vec<f64> {
    let rough = ((high - low) / intervals).max(least_step);
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= 0.999 * rough).unwrap_or(10.0) * power;
    let first = (low / step).floor();
    (0..intervals as u32 + 3).map(|index| (first + f64::from(index)) * step).collect()
}

/// `value` to at most `digits` significant digits.
pub(crate) fn number(value: f64, digits: usize, scientific: bool) -> String {
    match format!("{value:.*e}", digits - 1).parse().unwrap_or(value).clamp(f64::MIN, f64::MAX) {
        0.0 => "0".into(),
        rounded if scientific => format!("{rounded:e}"),
        rounded => format!("{rounded}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(range: [f64; 2], log: bool) -> String {
        Span::covering(range, log).ticks(5.0).into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn linear_ticks_are_round_and_reach_both_ends() {
        assert_eq!(labels([-1.0, 1.0], false), "-1 -0.5 0 0.5 1");
        assert_eq!(labels([0.0, 0.6], false), "0 0.2 0.4 0.6");
        assert_eq!(labels([0.0, 2e-17], false), "0 5e-18 1e-17 1.5e-17 2e-17");
        assert_eq!(labels([0.0, 0.0], false), "-1 -0.5 0 0.5 1");
    }

    #[test]
    fn a_short_axis_has_two_ticks() {
        assert_eq!(Span::covering([0.4, 2.7], false).ticks(1.0).len(), 2);
    }

    #[test]
    fn logarithmic_ticks_suit_the_number_of_decades() {
        assert_eq!(labels([1e-8, 1.0], true), "1e-8 1e-6 1e-4 1e-2 1e0");
        assert_eq!(labels([1e-5, 2e-4], true), "1e-5 2e-5 5e-5 1e-4 2e-4");
        assert_eq!(labels([2.0, 4.0], true), "2 2.5 3 3.5 4");
    }
}
