//! Measures the error of a family against fresh solves, which have no part in it.
//!
//! Some lie where the error is forecast to be largest. Others find what the forecast misses: they lie at random, and
//! in each narrow feature that the formulas have along a range.

use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_expr::Partial;
use seamline_ranges::{Accuracy, OutputError, Wanted};
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use super::Interpolation;
use super::member::Solved;
use super::surpluses::{largest_sizes, sizes_of_output};
use crate::error::Error;
use crate::step::IsHalted;

/// The factor on the largest difference that the checks find, since they need not lie at the very worst values.
const SAFETY: f64 = 2.0;

/// Where a field passes through zero, its error is measured against its size this share of a range away.
const NEARBY: f64 = 0.01;

/// What one round of checks has found.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Round {
    /// How many members the family had.
    pub(super) members: usize,
    /// By field, the largest relative L2 error at any values.
    pub(super) errors: Vec<f64>,
    /// The largest error of interpolation in an output beyond that of a solve, relative to the output's largest size.
    pub(super) output_error: f64,
    /// The forecasts of the fields' and the outputs' errors at that time.
    pub(super) forecasts: [f64; 2],
    pub(super) accuracy: Accuracy,
}

impl Round {
    /// The largest error of the fields, and that of the outputs.
    pub(super) fn largest(&self) -> [f64; 2] {
        [self.errors.iter().copied().fold(0.0, f64::max), self.output_error]
    }
}

impl Interpolation<'_> {
    /// The positions of the next round's fresh solves: those that later rounds use again, and then the others.
    pub(super) fn check_positions(&self) -> [Vec<Vec<f64>>; 2] {
        let state = &self.state;
        let grid = state.family.grid();
        let axes = grid.axes();
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(state.rounds.len() as u64);
        // Each range is cut into equal parts by angle, and each part gets one point.
        let count = if state.rounds.is_empty() { 3 + axes } else { 1 + axes / 2 };
        let mut random = vec![Vec::new(); count];
        for _ in 0..axes {
            let mut parts = Vec::from_iter(0..count);
            rand::seq::SliceRandom::shuffle(&mut parts[..], &mut rng);
            for (point, part) in random.iter_mut().zip(parts) {
                point.push((PI * (part as f64 + rng.random::<f64>()) / count as f64).cos());
            }
        }
        if state.rounds.is_empty() {
            let problem = self.solver.problem;
            let positions =
                |values: Vec<f64>| problem.ranges.iter().zip(values).map(|(own, x)| own.position(x)).collect();
            random.extend(problem.narrow_values().into_iter().flatten().map(positions));
        }

        // Errors are relative, so they are largest where a field is small. The logarithm of its size is interpolated.
        let largest = largest_sizes(&state.remarks, self.solver.problem.fields.len());
        let mut sizes = Vec::new();
        for own in &state.remarks {
            let least = own.sizes.iter().zip(&largest).map(|(size, largest)| size / largest).fold(1.0, f64::min);
            sizes.push(grid.surplus(&sizes, vec![least.max(NEARBY * NEARBY).ln()]));
        }
        let size = |at: &[f64]| grid.basis(at, None).iter().zip(&sizes).map(|(h, own)| h * own[0]).sum::<f64>();
        let [fields, outputs] = self.frontiers();
        let mut worst =
            fields.worst_points(grid, 1 + axes, |at| size(at).clamp((NEARBY * NEARBY).ln(), 0.0).exp(), &mut rng);
        if !self.solver.problem.outputs.is_empty() {
            let others = outputs.worst_points(grid, axes.div_ceil(2), |_| 1.0, &mut rng);
            worst.extend(Vec::from_iter(others.into_iter().filter(|point| !worst.contains(point))));
        }
        [random, worst]
    }

    /// Compares the family with some fresh solves. It also gives the number of the worst, or `None` if it was halted.
    pub(super) fn measure(&self, checks: &[&Solved], is_halted: IsHalted) -> Result<Option<(Round, usize)>, Error> {
        let state = &self.state;
        let of_check = |check: &&Solved| if is_halted() { Ok(None) } else { self.errors_at(check).map(Some) };
        let by_check: Result<Option<Vec<_>>, Error> = checks.par_iter().map(of_check).collect();
        let Some(by_check) = by_check? else { return Ok(None) };

        // The members' own errors count too, since no check need lie near the least exact of them.
        let members = state.remarks.iter().enumerate().map(|(node, own)| (state.family.values_at(node), &own.errors));
        let all = Vec::from_iter(checks.iter().map(|check| check.values.clone()).zip(&by_check).chain(members));
        let largest = |errors: &[f64]| errors.iter().copied().fold(0.0, f64::max);
        let worst = (0..all.len()).max_by(|&a, &b| largest(all[a].1).total_cmp(&largest(all[b].1))).unwrap_or(0);
        let of_field = |field: usize| all.iter().map(|(_, errors)| errors[field]).fold(0.0, f64::max);

        let interpolated = Vec::from_iter(checks.iter().map(|check| state.family.outputs(&check.values, None)));
        let of_output = |output: usize| self.output_error(output, checks, &interpolated);
        let outputs = Vec::from_iter((0..self.solver.problem.outputs.len()).map(of_output));
        let round = Round {
            members: state.remarks.len(),
            errors: (0..self.solver.problem.fields.len()).map(of_field).collect(),
            output_error: outputs.iter().flatten().map(|&(_, share)| share).fold(0.0, f64::max),
            forecasts: self.frontiers().map(|frontier| frontier.error()),
            accuracy: Accuracy {
                checks: checks.len(),
                worst: all[worst].0.clone(),
                outputs: outputs.into_iter().map(|own| Some(own?.0)).collect(),
            },
        };
        Ok(Some((round, worst)))
    }

    /// By field, the error of the family at the values of a fresh solve.
    fn errors_at(&self, check: &Solved) -> Result<Vec<f64>, Error> {
        let family = &self.state.family;
        let problem = self.solver.problem.at(&check.values)?;
        let field = |field| Wanted { field, partial: Partial::VALUE, by: None };
        let wanted = Vec::from_iter((0..problem.fields.len()).map(field));
        let fields = |subdomain: usize, points: &Cloud| {
            let values = Vec::from_iter(check.values.iter().map(|&value| vec![value; points.len()]));
            family.evaluate(subdomain, &wanted, &points.coordinates, &values)
        };
        // A poor interpolant oscillates, and its steep slopes would hide its error. So the median size caps the rate.
        let least_size = |(field, rate): (usize, f64)| {
            let mut sizes = Vec::from_iter(self.state.remarks.iter().map(|own| own.sizes[field]));
            sizes.sort_by(f64::total_cmp);
            NEARBY * rate.min(sizes[sizes.len() / 2])
        };
        let rates = self.surpluses.rates(family, &check.values);
        let least_sizes = Vec::from_iter(rates.into_iter().enumerate().map(least_size));
        let distances = seamline_cells::distance(&problem, &fields, &check.answer, &least_sizes)?;
        let own_errors = check.answer.estimate.errors.iter().flatten();
        // A distance that is not a number stands for the largest that a file can hold.
        Ok(distances.iter().zip(own_errors).map(|(distance, own)| (SAFETY * distance + own).min(f64::MAX)).collect())
    }

    /// The bound on an output's error, and the part that more members could remove, relative to the output's size.
    /// `None` if some solve could not bound its own error.
    fn output_error(&self, output: usize, checks: &[&Solved], interpolated: &[Vec<f64>]) -> Option<(OutputError, f64)> {
        let state = &self.state;
        let sizes = sizes_of_output(&state.family, output);
        let floor = (NEARBY * sizes.get(sizes.len() / 2)?).max(f64::MIN_POSITIVE.sqrt());
        let mut bound = OutputError { absolute: 0.0, relative: 0.0, floor };
        let mut add = |value: f64, error: f64| {
            bound.absolute = bound.absolute.max(error);
            bound.relative = bound.relative.max(error / (value.abs() + floor));
        };
        let mut own_error: f64 = 0.0;
        for (member, remarks) in state.family.members().iter().zip(&state.remarks) {
            add(member.outputs[output]?, remarks.output_errors[output]?);
            own_error = own_error.max(remarks.output_errors[output]?);
        }
        let mut difference: f64 = 0.0;
        for (check, values) in checks.iter().zip(interpolated) {
            let fresh = &check.outputs[output];
            add(fresh.value, SAFETY * (values[output] - fresh.value).abs() + fresh.error?);
            difference = difference.max((values[output] - fresh.value).abs());
        }
        Some((bound, SAFETY * (difference - own_error).max(0.0) / sizes.last()?.max(floor)))
    }
}
