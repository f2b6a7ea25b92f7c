//! The values of one variable at which a slider stops.

use seamline_plot::Slider;
use seamline_plot::text::within;

/// Values of a variable, of which one is shown first.
#[derive(Clone)]
pub(crate) struct Stops {
    variable: String,
    /// Ascending.
    pub(crate) values: Vec<f64>,
    pub(crate) start: usize,
}

impl Stops {
    /// The distinct ones of `values` and `start`.
    pub(crate) fn new(variable: &str, mut values: Vec<f64>, start: f64) -> Self {
        values.push(start);
        sort_distinct(&mut values);
        let start = values.partition_point(|&value| value <= start).saturating_sub(1);
        Self { variable: variable.to_owned(), values, start }
    }

    /// The value that is shown first.
    pub(crate) fn first_shown(&self) -> f64 {
        self.values[self.start]
    }

    /// That value alone.
    pub(crate) fn fixed(&self) -> Self {
        Self::new(&self.variable, Vec::new(), self.first_shown())
    }

    /// `None` if there is only one value.
    pub(crate) fn slider(&self) -> Option<Slider> {
        let labels = Vec::from_iter(self.values.iter().map(|&value| self.label(value)));
        (labels.len() > 1).then(|| Slider::new(&self.variable, labels, self.start))
    }

    /// Such as `t = 0.25`, with the digits that tell the value from the nearest other stop.
    pub(crate) fn label(&self, value: f64) -> String {
        let gaps = self.values.iter().map(|other| (other - value).abs()).filter(|&gap| gap > 0.0);
        let gap = gaps.min_by(f64::total_cmp).unwrap_or(value.abs() / 100.0);
        format!("{} = {}", self.variable, within(value, [0.0, 10.0 * gap]))
    }

    /// The values that are nearer to a stop than to any other, with the upper end left out.
    pub(crate) fn window(&self, index: usize) -> [f64; 2] {
        let halfway = |other: Option<usize>| Some((self.values.get(other?)? + self.values[index]) / 2.0);
        [halfway(index.checked_sub(1)).unwrap_or(f64::NEG_INFINITY), halfway(Some(index + 1)).unwrap_or(f64::INFINITY)]
    }
}

/// Sorts values, and keeps the first of any that differ only by rounding.
pub(super) fn sort_distinct(values: &mut Vec<f64>) {
    values.sort_by(f64::total_cmp);
    values.dedup_by(|later, earlier| *later - *earlier <= 1e-12 * later.abs());
}

/// The largest of 1, 2 or 5 times a power of ten that is not above a positive number.
pub(crate) fn round_below(number: f64) -> f64 {
    let power = 10f64.powf(number.log10().floor());
    [5.0, 2.0].into_iter().find(|digit| digit * power <= number).unwrap_or(1.0) * power
}
