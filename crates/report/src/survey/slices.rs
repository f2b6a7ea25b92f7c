//! The slices through a solid.

use seamline_plot::extent;
use seamline_plot::statistics::deviation;
use seamline_results::Located;

use super::stops::Stops;
use super::{NEARLY_BEST, Survey, cloud};
use crate::plane::{Plane, SLICES, along, intervals};

/// The cells along a side of a slice that is only tried.
const TRIAL_CELLS: usize = 20;
/// The most extremes that a slider stops at.
const MOST_PEAKS: usize = 2;

impl Survey<'_> {
    /// For each of [`SLICES`], its positions: `steps` even steps across the solid, and through the first extremes.
    ///
    /// It starts at one on which the fields vary nearly the most at `time`: the nearest such to `preferred`.
    pub(crate) fn slices(&self, time: Option<f64>, steps: usize, preferred: &[f64]) -> Vec<Stops> {
        let problem = &self.shown.run.problem;
        let stops = |&(axes, across): &([usize; 2], usize)| {
            let even = (0..=steps).map(|step| along(intervals(problem)[across], step as f64 / steps as f64));
            let positions = even.chain(self.peaks().take(MOST_PEAKS).map(|peak| peak.point[across]));
            let spans = Vec::from_iter(positions.filter_map(|at| Some((at, self.span(axes, across, at, time)?))));
            let widest = spans.iter().map(|&(_, span)| span).fold(0.0, f64::max);
            let is_good = |span: f64| span >= NEARLY_BEST * widest;
            let wish = preferred[across];
            let good = spans.iter().filter(|&&(_, span)| is_good(span)).map(|&(at, _)| at);
            let start = good.min_by(|a, b| (a - wish).abs().total_cmp(&(b - wish).abs()));
            let start = start.filter(|_| !self.span(axes, across, wish, time).is_some_and(is_good)).unwrap_or(wish);
            Stops::new(&problem.coordinates[across], spans.iter().map(|&(at, _)| at).collect(), start)
        };
        SLICES.iter().map(stops).collect()
    }

    /// How much the quantities vary on a slice, as shares of their ranges, summed. `None` if it misses the solid.
    fn span(&self, axes: [usize; 2], across: usize, at: f64, time: Option<f64>) -> Option<f64> {
        let problem = &self.shown.run.problem;
        let on_slice = |point: &[f64]| {
            let position = (0..3).map(|axis| if axis == across { at } else { point[axis] });
            Vec::from_iter(position.chain(time))
        };
        let mut points = Plane::new(problem, axes, &on_slice(&[0.0; 3]), TRIAL_CELLS).located.points;
        // A narrow peak would fall between the cells.
        points.append(cloud(problem, &Vec::from_iter(self.peaks().map(|peak| on_slice(&peak.point)))));
        let located = Located::new(problem, points);
        let columns = self.shown.at(&located);
        let span = |quantity: usize| {
            let values = Vec::from_iter(columns[quantity].iter().copied().filter(|value| value.is_finite()));
            let range = extent(values.iter().copied()).map_or(0.0, |[low, high]| high - low);
            // The range alone would favour a flat slice along an edge, where the solution overshoots a jump in the data.
            self.share(quantity, (range * deviation(&values).unwrap_or(0.0)).sqrt())
        };
        let meets_solid = located.subdomains[..TRIAL_CELLS * TRIAL_CELLS].iter().any(Option::is_some);
        meets_solid.then(|| (0..self.extremes.len()).map(span).sum())
    }
}
