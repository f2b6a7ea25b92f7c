//! The times of the frames.
//!
//! Evenly spaced frames can miss a fast start, or all fall on the zeros of an oscillation. So the solution is followed
//! closely at some places, and each new frame goes where it is farthest from the straight line between the frames so
//! far (Ramer, 1972).

use seamline_model::Model;
use seamline_pde_zoo::Time;
use seamline_plot::extent;
use seamline_results::Located;

use super::stops::{Stops, round_below, sort_distinct};
use super::{Extreme, NEARLY_BEST, Survey, cloud};
use crate::shown::Columns;

/// The solution is followed in at least so many steps over all the time, and over each of the model's slabs.
const STEPS: f64 = 400.0;
const STEPS_IN_SLAB: f64 = 12.0;
const MOST_STEPS: usize = 4000;
/// About the most values of a quantity that are taken to choose the frames.
const MOST_POINTS: usize = 40_000;
/// Once the frames miss no more than this share of any range, further ones go into the longest gaps.
const SMOOTH: f64 = 0.03;

impl Survey<'_> {
    /// Round times that are close enough together to follow the solution, with the times of its extremes.
    pub(crate) fn close_times(&self, time: &Time) -> Vec<f64> {
        let [first, last] = time.span;
        let cuts = match &self.shown.run.solution.model {
            Model::Cells { cells, .. } => cells.cuts(),
            Model::Networks(networks) => networks.cuts.clone(),
            Model::Family { family, values } => family.nearest(values.as_deref()).cells.cuts(),
            Model::Series(_) => Vec::new(),
        };
        let mut times = Vec::new();
        for slab in [&[first], &cuts[..], &[last]].concat().windows(2) {
            let step = round_below(((slab[1] - slab[0]) / STEPS_IN_SLAB).min((last - first) / STEPS));
            let multiples = (0..MOST_STEPS).map(|index| ((slab[0] / step).ceil() + index as f64) * step);
            times.extend(multiples.take_while(|&time| time < slab[1]).filter(|&time| time > first));
        }
        let mut times = Vec::from_iter(times.iter().copied().step_by(times.len().div_ceil(MOST_STEPS).max(1)));
        times.extend(time.span.into_iter().chain(self.peak_times()));
        sort_distinct(&mut times);
        times
    }

    /// Each quantity at some times in one place, which is that of an extreme.
    pub(crate) fn course(&self, place: &Extreme, times: &[f64]) -> Columns {
        let problem = &self.shown.run.problem;
        let position = &place.point[..problem.coordinates.len()];
        let points = cloud(problem, &Vec::from_iter(times.iter().map(|&time| [position, &[time]].concat())));
        self.shown.at(&Located { points, subdomains: vec![Some(place.subdomain); times.len()] })
    }

    /// The times of about `count` frames, among them `wanted`. It starts at the last that varies much in space.
    pub(crate) fn times(&self, time: &Time, count: usize, wanted: &[f64]) -> Stops {
        let mut times = [&self.close_times(time), wanted].concat();
        sort_distinct(&mut times);
        let places = self.places((MOST_POINTS / times.len()).min(64));
        let courses = Vec::from_iter(places.iter().map(|place| self.course(place, &times)));
        let index = |time: f64| times.partition_point(|&other| other <= time).saturating_sub(1);
        let required = time.span.into_iter().chain(self.peak_times().take(count / 3)).chain(wanted.iter().copied());
        let mut frames = Vec::from_iter(required.map(index));
        frames.sort_unstable();
        frames.dedup();
        while frames.len() < count {
            let Some(next) = self.next_frame(&times, &courses, &frames) else { break };
            frames.insert(frames.partition_point(|&frame| frame < next), next);
        }

        let spread = |frame: usize| {
            let of = |quantity: usize| {
                let values = courses.iter().map(|course| course[quantity][frame]);
                extent(values).map_or(0.0, |[low, high]| self.share(quantity, high - low))
            };
            (0..self.extremes.len()).map(of).sum::<f64>()
        };
        let widest = frames.iter().map(|&frame| spread(frame)).fold(0.0, f64::max);
        let start = frames.iter().rfind(|&&frame| spread(frame) >= NEARLY_BEST * widest).unwrap_or(&frames[0]);
        Stops::new(&time.name, frames.iter().map(|&frame| times[frame]).collect(), times[*start])
    }

    fn peak_times(&self) -> impl Iterator<Item = f64> {
        self.peaks().filter_map(|peak| peak.point.last().copied())
    }

    /// The places of the extremes, and about `count` others.
    fn places(&self, count: usize) -> Vec<Extreme> {
        let Located { points, subdomains } = &self.sample;
        let other =
            |index: usize| Some(Extreme { value: f64::NAN, point: points.row(index), subdomain: subdomains[index]? });
        let others = (0..points.len()).step_by((points.len() / count.max(1)).max(1)).filter_map(other);
        self.peaks().cloned().chain(others).collect()
    }

    /// The index among `times` of the next frame, unless every time has one.
    fn next_frame(&self, times: &[f64], courses: &[Columns], frames: &[usize]) -> Option<usize> {
        let miss = |[before, after]: [usize; 2], between: usize| {
            let weight = (times[between] - times[before]) / (times[after] - times[before]);
            let of = |(quantity, values): (usize, &Vec<f64>)| {
                self.share(quantity, values[between] - values[before] - weight * (values[after] - values[before]))
            };
            courses.iter().flat_map(|course| (0..self.extremes.len()).zip(course).map(of)).fold(0.0, f64::max)
        };
        let gaps = || frames.windows(2).map(|pair| [pair[0], pair[1]]).filter(|[before, after]| after - before > 1);
        let misses = gaps().flat_map(|gap| (gap[0] + 1..gap[1]).map(move |between| (between, miss(gap, between))));
        let (worst, missed) = misses.max_by(|a, b| a.1.total_cmp(&b.1))?;
        if missed > SMOOTH {
            return Some(worst);
        }
        let length = |[before, after]: &[usize; 2]| times[*after] - times[*before];
        let gap @ [before, after] = gaps().max_by(|a, b| length(a).total_cmp(&length(b)))?;
        let unit = round_below(length(&gap) / 3.0);
        let middle = ((times[before] + times[after]) / 2.0 / unit).round() * unit;
        (before + 1..after).min_by(|&a, &b| (times[a] - middle).abs().total_cmp(&(times[b] - middle).abs()))
    }
}
