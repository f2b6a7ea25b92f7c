//! The true error of a run in each field, in the norm of its estimate.
//!
//! That is the worst relative L2 error of a subdomain, over all of the time. It is relative to the exact field less an
//! offset: the value in the field's whole range that is nearest to zero. The points crowd towards the sides of each
//! subdomain's bounding box and towards the origin, where the families put their corners and small features. Larger
//! samples are drawn until the figure is certain enough.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::sample::{Bounds, Sample};
use crate::seamline::Seamline;
use crate::workspace;

/// No subdomain's size counts as less than this share of the field's root mean square over the whole domain.
const LEAST_SIZE: f64 = 0.02;
/// The parameter through which `eval` tells the subdomain of a point.
const LABEL: &str = "subdomain_index";
const UNIFORM_POINTS: usize = 4000;
const POINTS_PER_SUBDOMAIN: usize = 500;
/// The standard error to reach, as a share of the error.
const UNCERTAINTY: f64 = 0.04;
const MOST_ROUNDS: usize = 4;
/// Later rounds also crowd towards so many of the points that hold the most of the error in each round.
const PEAKS_PER_ROUND: usize = 2;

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
    name: String,
    bounds: BTreeMap<String, [f64; 2]>,
}

pub(super) struct TrueError {
    pub(super) error: f64,
    /// The standard error, as a share of `error`.
    pub(super) uncertainty: f64,
    /// The points that hold the most of the error, from the greatest down.
    peaks: Vec<usize>,
}

/// A field at one point. Outside the domain both values are NaN.
#[derive(Clone, Copy)]
struct Value {
    found: f64,
    exact: f64,
    subdomain: usize,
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

    /// The arguments of `solve` that label the subdomains. No equation reads the labels.
    pub(super) fn labels(&self) -> Vec<String> {
        if self.subdomains.len() == 1 {
            return vec![format!("--set=parameters.{LABEL}=0")];
        }
        let label = |(index, Subdomain { name, .. }): (usize, &Subdomain)| {
            format!("--set=subdomains.{name}.parameters.{LABEL}={index}")
        };
        self.subdomains.iter().enumerate().map(label).collect()
    }

    /// `run` must have been solved with the `labels`.
    pub(super) fn true_errors(&self, seamline: &Seamline, run: &Path) -> Result<Vec<TrueError>> {
        let axes = Vec::from_iter(self.coordinates.iter().chain(self.time.as_ref().map(|time| &time.name)).cloned());
        let bounds = |subdomain: &Subdomain| {
            let space = self.coordinates.iter().map(|name| subdomain.bounds[name]);
            space.chain(self.time.as_ref().map(|time| time.span)).collect()
        };
        let formulas = [&[LABEL.to_owned()], &self.exact[..]].concat();
        let evaluate = |points: &[Vec<f64>]| {
            let columns = seamline.eval_at(run, &axes, points, &formulas)?;
            let label = columns.find(LABEL)?;
            ensure!(columns.rows.len() == points.len(), "expected a row for each point");
            let first_exact = columns.header.len() - self.fields.len();
            let mut fields = Vec::new();
            for (index, name) in self.fields.iter().enumerate() {
                let column = columns.find(name)?;
                let value = |row: &Vec<f64>| Value {
                    found: row[column],
                    exact: row[first_exact + index],
                    subdomain: row[label] as usize,
                };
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
    let mut peaks: Vec<Vec<Option<f64>>> = Vec::new();
    let mut round = 1;
    loop {
        // No point is used again. One that a box was put round would lose its weight, and the error would come out too small.
        let mut sample = graded_sample(subdomains, dimension, round * round);
        for peak in &peaks {
            sample.grade_towards(peak);
        }
        let fields = evaluate(&sample.points)?;
        let errors =
            fields.iter().map(|values| true_error(&sample, values, subdomains.len())).collect::<Result<Vec<_>>>()?;
        let doubtful = errors.iter().max_by(|a, b| a.uncertainty.total_cmp(&b.uncertainty));
        match doubtful.filter(|found| found.uncertainty > UNCERTAINTY && round < MOST_ROUNDS) {
            None => return Ok(errors),
            Some(found) => {
                peaks.extend(found.peaks.iter().map(|&peak| sample.points[peak].iter().copied().map(Some).collect()))
            }
        }
        round += 1;
    }
}

fn graded_sample(subdomains: &[Bounds], dimension: usize, effort: usize) -> Sample {
    let axes = subdomains[0].len();
    // Along each axis, the ends of the subdomains in order.
    let ends = Vec::from_iter((0..axes).map(|axis| {
        let mut ends = Vec::from_iter(subdomains.iter().flat_map(|bounds| bounds[axis]));
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        ends
    }));
    let mut sample = Sample::new(ends.iter().map(|ends| [ends[0], ends[ends.len() - 1]]).collect(), effort);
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

/// A point's parts of the integrals over the domain.
struct Term {
    point: usize,
    subdomain: usize,
    volume: f64,
    /// Of the square of the exact field less its offset.
    size: f64,
    /// Of the square of the error.
    misfit: f64,
}

fn true_error(sample: &Sample, values: &[Value], subdomains: usize) -> Result<TrueError> {
    let inside = || values.iter().enumerate().filter(|(_, value)| value.exact.is_finite());
    let lowest = inside().map(|(_, value)| value.exact).fold(f64::INFINITY, f64::min);
    let highest = inside().map(|(_, value)| value.exact).fold(f64::NEG_INFINITY, f64::max);
    ensure!(lowest < highest, "the exact solution does not vary, or has no value");
    let offset = 0f64.clamp(lowest, highest);

    let terms = Vec::from_iter(inside().map(|(point, &Value { found, exact, subdomain })| {
        let volume = sample.weight(point);
        Term {
            point,
            subdomain,
            volume,
            size: volume * (exact - offset).powi(2),
            misfit: volume * (found - exact).powi(2),
        }
    }));
    ensure!(terms.iter().all(|term| term.misfit.is_finite()), "the model is not finite at some points");
    let mean_square =
        terms.iter().map(|term| term.size).sum::<f64>() / terms.iter().map(|term| term.volume).sum::<f64>();
    let in_subdomain = |index: usize| {
        let terms = Vec::from_iter(terms.iter().filter(|term| term.subdomain == index));
        ensure!(!terms.is_empty(), "no point fell in subdomain {index}");
        Ok(relative_error(&terms, LEAST_SIZE.powi(2) * mean_square))
    };
    let errors = (0..subdomains).map(in_subdomain).collect::<Result<Vec<_>>>()?;
    errors.into_iter().max_by(|a, b| a.error.total_cmp(&b.error)).context("expected a subdomain")
}

/// The error in one subdomain, where the field's mean square counts as `least_square` if it is less.
fn relative_error(terms: &[&Term], least_square: f64) -> TrueError {
    let is_faint = terms.iter().map(|term| term.size - least_square * term.volume).sum::<f64>() < 0.0;
    let size = |term: &Term| if is_faint { least_square * term.volume } else { term.size };
    let total_size: f64 = terms.iter().map(|term| size(term)).sum();
    let total_misfit: f64 = terms.iter().map(|term| term.misfit).sum();
    if total_misfit == 0.0 {
        return TrueError { error: 0.0, uncertainty: 0.0, peaks: Vec::new() };
    }

    // To first order, each point changes the logarithm of the ratio of the two sums by the difference of its shares.
    let influence = |term: &&Term| (term.point, (term.misfit / total_misfit - size(term) / total_size).powi(2));
    let mut influences = Vec::from_iter(terms.iter().map(influence));
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    TrueError {
        error: (total_misfit / total_size).sqrt(),
        uncertainty: influences.iter().map(|(_, square)| square).sum::<f64>().sqrt() / 2.0,
        peaks: influences.iter().take(PEAKS_PER_ROUND).map(|(point, _)| *point).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn assert_error(subdomains: &[Bounds], value: impl Fn(f64, f64) -> Value, expected: f64) {
        let evaluate = |points: &[Vec<f64>]| Ok(vec![points.iter().map(|point| value(point[0], point[1])).collect()]);
        let found = &measure(subdomains, 2, evaluate).unwrap()[0];
        let ratio = found.error / expected;
        assert!((ratio - 1.0).abs() < 0.12 && found.uncertainty < 0.1, "{ratio}, {}", found.uncertainty);
    }

    /// The exact field is `293 + (x + 1)` on the square from -1 to 1, so without its offset its square norm is 16/3.
    fn assert_measures(misfit: impl Fn(f64, f64) -> f64, square_norm: f64) {
        let value = |x, y| Value { found: 294.0 + x + misfit(x, y), exact: 294.0 + x, subdomain: 0 };
        assert_error(&[vec![[-1.0, 1.0]; 2]], value, (square_norm * 3.0 / 16.0).sqrt());
    }

    #[test]
    fn the_worst_subdomain_counts_but_a_faint_one_has_a_least_size() {
        let halves = [vec![[-1.0, 0.0], [0.0, 1.0]], vec![[0.0, 1.0], [0.0, 1.0]]];
        let step_to = |right: f64| {
            move |x: f64, _| {
                let exact = if x < 0.0 { -1.0 } else { right };
                Value { found: exact + 1e-4, exact, subdomain: usize::from(x >= 0.0) }
            }
        };
        assert_error(&halves, step_to(0.1), 1e-3);
        assert_error(&halves, step_to(1e-6), 1e-4 / (0.02 * 0.5f64.sqrt()));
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
