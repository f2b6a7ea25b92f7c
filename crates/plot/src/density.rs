//! Smoothed distributions.

use crate::axis::{Span, extent, number};
use crate::lines::Rule;
use crate::{Axis, Lines, Series};

/// The number of intervals on which a density is estimated.
const BINS: usize = 256;

/// Gaussian kernel density estimates over a range, each with its mean as a dashed rule and in the legend.
///
/// The range is taken as the bounds of the quantity, such as -1 and 1 for a cosine: the kernel is reflected at both
/// ends. A sample outside it counts towards the mean and the total, but is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Density {
    title: String,
    quantity: String,
    range: [f64; 2],
    sets: Vec<(String, Vec<f64>)>,
}

impl Density {
    /// A plot with no samples yet. `quantity` names the horizontal axis.
    pub fn new(title: impl Into<String>, quantity: impl Into<String>, range: [f64; 2]) -> Self {
        Self { title: title.into(), quantity: quantity.into(), range, sets: Vec::new() }
    }

    /// Adds the distribution of the finite ones of `samples`.
    pub fn samples(mut self, label: impl Into<String>, samples: impl IntoIterator<Item = f64>) -> Self {
        self.sets.push((label.into(), samples.into_iter().filter(|sample| sample.is_finite()).collect()));
        self
    }

    pub(crate) fn to_lines(&self) -> Lines {
        let span = Span::covering(self.range, false);
        let curves: Vec<_> = self.sets.iter().map(|(_, samples)| estimate(samples, span)).collect();
        let peak = extent(curves.iter().flatten().map(|point| point[1])).map_or(1.0, |[_, peak]| peak);
        let x = Axis::linear(&self.quantity).range(self.range);
        let mut lines = Lines::new(&self.title, x, Axis::linear("density").range([0.0, 1.05 * peak]));
        for (index, ((label, samples), curve)) in self.sets.iter().zip(curves).enumerate() {
            let x = mean(samples);
            let note = match x.is_finite() {
                true => format!("mean {}", number(x, 3, !(1e-3..1e6).contains(&x.abs()))),
                false => "no samples".into(),
            };
            lines = lines.series(Series::new(format!("{label} ({note})"), curve));
            lines.rules.push(Rule { label: String::new(), x, colour: Some(index) });
        }
        lines
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The density at the centre of each bin, or nothing if no sample is in `span`.
fn estimate(samples: &[f64], span: Span) -> Vec<[f64; 2]> {
    let fractions = samples.iter().filter_map(|&sample| span.fraction(sample));
    let mut inside: Vec<f64> = fractions.filter(|fraction| (0.0..=1.0).contains(fraction)).collect();
    if inside.is_empty() {
        return Vec::new();
    }
    inside.sort_by(f64::total_cmp);
    let mut counts = [0.0; BINS];
    for fraction in &inside {
        counts[((fraction * BINS as f64) as usize).min(BINS - 1)] += 1.0;
    }
    let width = bandwidth(&inside).max(1.5 / BINS as f64);
    let kernel = |distance: f64| (-0.5 * (distance / width).powi(2)).exp() / (width * std::f64::consts::TAU.sqrt());
    let centre = |bin: usize| (bin as f64 + 0.5) / BINS as f64;
    let point = |at: f64| {
        let reflected = |from: f64| kernel(at - from) + kernel(at + from) + kernel(at + from - 2.0);
        let sum: f64 = counts.iter().enumerate().map(|(bin, count)| count * reflected(centre(bin))).sum();
        [span.value(at), sum / samples.len() as f64 / span.length()]
    };
    (0..BINS).map(centre).map(point).collect()
}

/// Silverman's rule of thumb.
fn bandwidth(sorted: &[f64]) -> f64 {
    let (count, mean) = (sorted.len(), mean(sorted));
    let deviation = (sorted.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count as f64).sqrt();
    let interquartile = sorted[3 * count / 4] - sorted[count / 4];
    0.9 * deviation.min(interquartile / 1.34) * (count as f64).powf(-0.2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uniform_samples_are_flat_up_to_the_bounds() {
        let samples: Vec<f64> = (0..4096).map(|index| (f64::from(index) + 0.5) / 2048.0 - 1.0).collect();
        let curve = estimate(&samples, Span::covering([-1.0, 1.0], false));
        assert_eq!(curve.len(), BINS);
        assert!(curve.iter().all(|[_, density]| (density - 0.5).abs() < 1e-6));
    }

    #[test]
    fn the_area_is_the_share_of_samples_in_range() {
        let curve = estimate(&[1.0, 1.0, 1.0, 7.0], Span::covering([-1.0, 1.0], false));
        let area: f64 = curve.iter().map(|[_, density]| density * 2.0 / BINS as f64).sum();
        assert!((area - 0.75).abs() < 1e-6, "{area}");
    }
}
