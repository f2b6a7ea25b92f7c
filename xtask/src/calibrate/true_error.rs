//! The true error of a run in each field, in the norm of its estimate.
//!
//! That is the L2 norm over the whole domain and time, relative to that of the exact field less an offset: the value in
//! its range that is nearest to zero. The points crowd towards the sides of each subdomain's bounding box and towards the
//! origin, where the families put their corners and small features. More are added until the figure is certain enough.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::sample::{Bounds, Sample};
use crate::seamline::Seamline;
use crate::workspace;

const UNIFORM_POINTS: usize = 4000;
const POINTS_PER_SUBDOMAIN: usize = 500;
/// The standard error to reach, as a share of the error.
const UNCERTAINTY: f64 = 0.04;
const MOST_ROUNDS: usize = 8;
/// In each round, points are added round so many of those that hold the most of the error.
const PEAKS_PER_ROUND: usize = 4;

/// What is needed of `seamline check --json`, and the exact solution.
#[derive(Deserialize)]
pub(super) struct Statement {
    coordinates: Vec<String>,
    time: Option<Time>,
    pub(super) fields: Vec<String>,
    subdomains: Vec<Subdomain>,
    /// The formula of each field.
    #[serde(skip)]
    exact: Vec<String>,
}

#[derive(Deserialize)]
struct Time {
    name: String,
    span: [f64; 2],
}

#[derive(Deserialize)]
struct Subdomain {
    bounds: BTreeMap<String, [f64; 2]>,
}

pub(super) struct TrueError {
    pub(super) error: f64,
    /// The standard error, as a share of `error`.
    pub(super) uncertainty: f64,
    /// The points that hold the most of the error, from the greatest down.
    peaks: Vec<usize>,
}

/// A field at one point. Outside the domain both are NaN.
#[derive(Clone, Copy)]
struct Value {
    found: f64,
    exact: f64,
}

impl Statement {
    pub(super) fn read(seamline: &Seamline, file: &Path) -> Result<Self> {
        let mut statement: Self = serde_json::from_slice(&seamline.check(file)?)?;
        let problem: serde_yaml::Value = workspace::read_data(file)?;
        for field in &statement.fields {
            let formula = problem["reference"]["exact"][field].as_str();
            statement
                .exact
                .push(formula.with_context(|| format!("expected an exact formula for `{field}`"))?.to_owned());
        }
        Ok(statement)
    }

    pub(super) fn true_errors(&self, seamline: &Seamline, run: &Path) -> Result<Vec<TrueError>> {
        let axes = Vec::from_iter(self.coordinates.iter().chain(self.time.as_ref().map(|time| &time.name)).cloned());
        let bounds = |subdomain: &Subdomain| {
            let space = self.coordinates.iter().map(|name| subdomain.bounds[name]);
            space.chain(self.time.as_ref().map(|time| time.span)).collect()
        };
        let evaluate = |points: &[Vec<f64>]| {
            let columns = seamline.eval_at(run, &axes, points, &self.exact)?;
            ensure!(columns.rows.len() == points.len(), "expected a row for each point");
            let first_exact = columns.header.len() - self.fields.len();
            let mut fields = Vec::new();
            for (index, name) in self.fields.iter().enumerate() {
                let column = columns.find(name)?;
                let value = |row: &Vec<f64>| Value { found: row[column], exact: row[first_exact + index] };
                fields.push(columns.rows.iter().map(value).collect());
            }
            Ok(fields)
        };
        measure(&Vec::from_iter(self.subdomains.iter().map(bounds)), self.coordinates.len(), evaluate)
    }
}

/// `evaluate` gives the values of each field at some points. The first `dimension` axes are those of space.
fn measure(
    subdomains: &[Bounds],
    dimension: usize,
    evaluate: impl Fn(&[Vec<f64>]) -> Result<Vec<Vec<Value>>>,
) -> Result<Vec<TrueError>> {
    let mut sample = first_sample(subdomains, dimension);
    let mut fields = evaluate(&sample.points)?;
    let mut round = 1;
    loop {
        let errors = fields.iter().map(|values| true_error(&sample, values)).collect::<Result<Vec<_>>>()?;
        let doubtful = Vec::from_iter(errors.iter().filter(|found| found.uncertainty > UNCERTAINTY));
        if doubtful.is_empty() || round == MOST_ROUNDS {
            return Ok(errors);
        }
        let known = sample.points.len();
        sample.add_everywhere(round * UNIFORM_POINTS);
        for &peak in doubtful.iter().flat_map(|found| &found.peaks) {
            sample.grade_towards(&Vec::from_iter(sample.points[peak].iter().copied().map(Some)));
        }
        for (values, more) in fields.iter_mut().zip(evaluate(&sample.points[known..])?) {
            values.extend(more);
        }
        round += 1;
    }
}

fn first_sample(subdomains: &[Bounds], dimension: usize) -> Sample {
    let axes = subdomains[0].len();
    // Along each axis, the ends of the subdomains in order.
    let ends = Vec::from_iter((0..axes).map(|axis| {
        let mut ends = Vec::from_iter(subdomains.iter().flat_map(|bounds| bounds[axis]));
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        ends
    }));
    let mut sample = Sample::new(ends.iter().map(|ends| [ends[0], ends[ends.len() - 1]]).collect());
    sample.add_everywhere(UNIFORM_POINTS);
    for bounds in subdomains {
        sample.add(bounds.clone(), POINTS_PER_SUBDOMAIN);
    }
    for (axis, ends) in ends.iter().enumerate() {
        for &end in ends {
            sample.grade_towards(&Vec::from_iter((0..axes).map(|other| (other == axis).then_some(end))));
        }
    }
    sample.grade_towards(&vec![Some(0.0); axes]);
    if 0 < dimension && dimension < axes {
        sample.grade_towards(&Vec::from_iter((0..axes).map(|axis| (axis < dimension).then_some(0.0))));
    }
    sample
}

fn true_error(sample: &Sample, values: &[Value]) -> Result<TrueError> {
    let inside = || values.iter().enumerate().filter(|(_, value)| value.exact.is_finite());
    let lowest = inside().map(|(_, value)| value.exact).fold(f64::INFINITY, f64::min);
    let highest = inside().map(|(_, value)| value.exact).fold(f64::NEG_INFINITY, f64::max);
    ensure!(lowest < highest, "the exact solution does not vary, or has no value");
    let offset = 0f64.clamp(lowest, highest);

    let size = |(point, value): (usize, &Value)| sample.weight(point) * (value.exact - offset).powi(2);
    let misfit = |(point, value): (usize, &Value)| sample.weight(point) * (value.found - value.exact).powi(2);
    let total_size: f64 = inside().map(size).sum();
    let total_misfit: f64 = inside().map(misfit).sum();
    let error = (total_misfit / total_size).sqrt();
    ensure!(error.is_finite(), "the model is not finite at some points");
    if error == 0.0 {
        return Ok(TrueError { error, uncertainty: 0.0, peaks: Vec::new() });
    }

    // To first order, each point changes the logarithm of the ratio of the two sums by the difference of its shares.
    let mut influences =
        Vec::from_iter(inside().map(|at| (at.0, (misfit(at) / total_misfit - size(at) / total_size).powi(2))));
    let uncertainty = influences.iter().map(|(_, square)| square).sum::<f64>().sqrt() / 2.0;
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    let peaks = influences.iter().take(PEAKS_PER_ROUND).map(|(point, _)| *point).collect();
    Ok(TrueError { error, uncertainty, peaks })
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    /// The exact field is `293 + (x + 1)` on the square from -1 to 1, so without its offset its square norm is 16/3.
    fn assert_measures(misfit: impl Fn(f64, f64) -> f64, square_norm: f64) {
        let value =
            |point: &Vec<f64>| Value { found: 294.0 + point[0] + misfit(point[0], point[1]), exact: 294.0 + point[0] };
        let evaluate = |points: &[Vec<f64>]| Ok(vec![points.iter().map(value).collect()]);
        let found = &measure(&[vec![[-1.0, 1.0]; 2]], 2, evaluate).unwrap()[0];
        let ratio = found.error / (square_norm * 3.0 / 16.0).sqrt();
        assert!((ratio - 1.0).abs() < 0.12 && found.uncertainty <= UNCERTAINTY, "{ratio}, {}", found.uncertainty);
    }

    #[test]
    fn an_error_in_a_thin_layer_is_measured() {
        assert_measures(|x, _| ((x - 1.0) / 1e-5).exp(), 1e-5);
    }

    #[test]
    fn an_error_at_the_origin_is_measured() {
        assert_measures(|x, y| (-(x * x + y * y) / 1e-8).exp(), PI * 1e-8 / 2.0);
    }

    #[test]
    fn an_error_along_a_slanted_front_is_measured() {
        assert_measures(|x, y| (-((x - 0.3 * y - 0.2) / 2e-3).powi(2)).exp(), 4e-3 * (PI / 2.0).sqrt());
    }

    #[test]
    fn an_error_at_an_unknown_place_is_found_by_its_tail() {
        assert_measures(|x, y| 1.0 / (1.0 + ((x - 0.37).powi(2) + (y + 0.61).powi(2)) / 1e-6), PI * 1e-6);
    }
}
