//! Fits unknown constants, with the equations held as constraints.
//!
//! For given constants the fields are solved for, and their sensitivities follow from the same factorisation. The
//! constants then take a Levenberg-Marquardt step on what is left: the misfits of the observations, and those of any
//! condition too many. This is variable projection (Golub and Pereyra, 1973).

use faer::Mat;
use seamline_problem::Unknown;

use super::readings::noise;
use crate::answer::Doubt;
use crate::budget::Failure;
use crate::dense::{add_scaled, dot, largest, norm};
use crate::linear::{Correction, Role};
use crate::measure::position_of_largest;
use crate::newton::{Newton, Root};
use crate::sites::Kind;
use crate::space::Loads;

const MOST_STEPS: usize = 100;

/// A step goes at most this share of the way to a bound.
const TOWARDS_BOUND: f64 = 0.9;

/// Combinations of the constants that change the misfits this much less than others are not stepped along.
const SMALLEST_SINGULAR_VALUE: f64 = 1e-8;

/// The fields and constants that fit best in one space.
pub(crate) struct Fit<'s> {
    pub(crate) root: Root<'s>,
    pub(crate) loads: Loads,
    model: LinearModel,
}

/// The misfits that are fitted, linearised in the constants.
struct LinearModel {
    misfits: Vec<f64>,
    /// By constant, the derivative of the fields by it.
    sensitivities: Vec<Vec<f64>>,
    /// By constant, the derivative of the misfits by it.
    columns: Vec<Vec<f64>>,
}

/// The singular values of some columns, each scaled to a length of one.
struct Decomposition {
    /// The constants of those columns.
    members: Vec<usize>,
    /// For each singular value: the value, the misfits' part along its left vector, and its right vector in the
    /// constants' own units.
    triples: Vec<(f64, f64, Vec<f64>)>,
}

impl<'s> Fit<'s> {
    /// Goes on from the fields for the constants in `loads`.
    pub(crate) fn new(newton: &Newton, mut root: Root<'s>, mut loads: Loads) -> Result<Self, Failure> {
        let space = root.linearised.space;
        let unknowns = &space.formulation.problem.unknowns;
        let mut damping = 0.0;
        for _ in 0..MOST_STEPS {
            let model = LinearModel::new(newton, &root, &loads)?;
            let merit = norm(&model.misfits);
            let decomposition = model.decompose(&model.free(unknowns, &loads.unknowns));
            let gain = decomposition.gain();
            if gain <= 1e-5 * merit || gain <= space.formulation.weights.observations * newton.tolerance {
                return Ok(Self { root, loads, model });
            }
            loop {
                let values = within_bounds(unknowns, &loads.unknowns, &decomposition.step(damping, unknowns.len()));
                let mut guess = root.function.clone();
                for ((new, old), sensitivity) in values.iter().zip(&loads.unknowns).zip(&model.sensitivities) {
                    add_scaled(&mut guess, new - old, sensitivity);
                }
                let trial_loads = Loads { unknowns: values, offsets: loads.offsets.clone() };
                match newton.solve(space, guess, &trial_loads) {
                    Ok(trial) if norm(&fitted_rows(&trial, &trial.last)) < merit => {
                        (root, loads) = (trial, trial_loads);
                        damping = if damping > 1e-6 { damping / 10.0 } else { 0.0 };
                        break;
                    }
                    Ok(_) | Err(Failure::Diverged | Failure::NotFinite(_)) => {}
                    Err(failure) => return Err(failure),
                }
                let smallest = decomposition.triples.last().map_or(1.0, |(value, ..)| value * value);
                damping = (4.0 * damping).max(smallest);
                if damping > 1e6 || gain <= 1e-3 * merit {
                    return Ok(Self { root, loads, model });
                }
            }
        }
        let model = LinearModel::new(newton, &root, &loads)?;
        Ok(Self { root, loads, model })
    }

    /// The standard error of each constant, and the doubts about them. `accuracy` is the fields' relative error.
    pub(crate) fn judge(&self, accuracy: f64) -> (Vec<Option<f64>>, Vec<Doubt>) {
        let space = self.root.linearised.space;
        let unknowns = &space.formulation.problem.unknowns;
        let values = &self.loads.unknowns;
        let free = self.model.free(unknowns, values);
        let mut doubts = Vec::new();
        for (index, unknown) in unknowns.iter().enumerate().filter(|(index, _)| !free.contains(index)) {
            let bound = [unknown.min, unknown.max].into_iter().flatten();
            let nearest = bound.min_by(|a, b| (a - values[index]).abs().total_cmp(&(b - values[index]).abs()));
            doubts.push(match nearest.filter(|_| norm(&self.model.columns[index]) > 0.0) {
                Some(bound) => Doubt::AtBound(unknown.name.clone(), bound),
                None => Doubt::Undetermined(unknown.name.clone()),
            });
        }
        let decomposition = self.model.decompose(&free);
        let noise = noise(&self.root, unknowns.len() as f64);
        let sizes = Vec::from_iter(unknowns.iter().zip(values).map(|(unknown, &value)| size_of(unknown, value)));
        let mut variances = vec![Some(0.0); unknowns.len()];
        for (singular_value, _, direction) in &decomposition.triples {
            let relative = Vec::from_iter(direction.iter().zip(&sizes).map(|(change, size)| change / size));
            // How far the constants move, relative to their sizes, for a unit change of the misfits.
            let leverage = largest(relative.iter().map(|change| change.abs())) / singular_value;
            let is_lost = *singular_value < (30.0 * accuracy).clamp(1e-7, 1e-3)
                || leverage * noise.unwrap_or(0.0).max(1e-7 * space.formulation.weights.observations) > 1.0;
            for ((variance, change), relative) in variances.iter_mut().zip(direction).zip(&relative) {
                let is_part = is_lost && relative.abs() > 0.01 * leverage * singular_value;
                *variance = variance
                    .filter(|_| !is_part)
                    .map(|sum| sum + if is_lost { 0.0 } else { (change / singular_value).powi(2) });
            }
            if is_lost {
                doubts.push(Doubt::Undetermined(combination(unknowns, values, direction, &relative)));
            }
        }
        let error =
            |(index, variance): (usize, Option<f64>)| Some(variance.filter(|_| free.contains(&index))?.sqrt() * noise?);
        (variances.into_iter().enumerate().map(error).collect(), doubts)
    }
}

/// The size against which a change of a constant is judged. One with no bound may well be zero, so its start counts too.
pub(crate) fn size_of(unknown: &Unknown, value: f64) -> f64 {
    match unknown.min.or(unknown.max) {
        Some(bound) => value.abs().max((value - bound).abs()),
        None => value.abs().max(if unknown.start == 0.0 { 1.0 } else { unknown.start.abs() }),
    }
}

impl LinearModel {
    fn new(newton: &Newton, root: &Root, loads: &Loads) -> Result<Self, Failure> {
        let space = root.linearised.space;
        // The last factorisation of a nonlinear problem may be from far before its root.
        let fresh = (!space.is_linear()).then(|| newton.linearise(space, &root.function, loads)).transpose()?;
        let linearised = fresh.as_ref().unwrap_or(&root.linearised);
        let mut model = Self { misfits: fitted_rows(root, &root.last), sensitivities: Vec::new(), columns: Vec::new() };
        for unknown in 0..loads.unknowns.len() {
            newton.budget.spend(space.evaluation_work())?;
            let response =
                linearised.solve(&space.by_unknown(unknown, &root.function, &loads.unknowns), 1e-9, newton.budget)?;
            model.columns.push(fitted_rows(root, &response));
            model.sensitivities.push(response.function);
        }
        Ok(model)
    }

    /// The constants that have an effect, and are not pressed against a bound.
    fn free(&self, unknowns: &[Unknown], values: &[f64]) -> Vec<usize> {
        let is_free = |&index: &usize| {
            let column = &self.columns[index];
            let bound = if dot(column, &self.misfits) > 0.0 { unknowns[index].min } else { unknowns[index].max };
            let effect_of_the_rest = bound.map_or(f64::INFINITY, |bound| (values[index] - bound).abs() * norm(column));
            norm(column) > 0.0 && effect_of_the_rest >= 1e-6 * dot(column, &self.misfits).abs() / norm(column)
        };
        (0..unknowns.len()).filter(is_free).collect()
    }

    fn decompose(&self, members: &[usize]) -> Decomposition {
        let lengths = Vec::from_iter(members.iter().map(|&member| norm(&self.columns[member])));
        // Rows of zeros make up for fewer misfits than constants.
        let entry =
            |row: usize, column: usize| self.columns[members[column]].get(row).map_or(0.0, |x| x / lengths[column]);
        let matrix = Mat::from_fn(self.misfits.len().max(members.len()), members.len(), entry);
        let mut triples = Vec::new();
        if let Some(svd) = (!members.is_empty()).then(|| matrix.thin_svd().ok()).flatten() {
            for index in 0..members.len() {
                let part = svd.U().col(index).iter().zip(&self.misfits).map(|(left, misfit)| left * misfit).sum();
                let mut direction = vec![0.0; self.columns.len()];
                members
                    .iter()
                    .enumerate()
                    .for_each(|(row, &member)| direction[member] = svd.V()[(row, index)] / lengths[row]);
                triples.push((svd.S()[index].max(f64::MIN_POSITIVE), part, direction));
            }
        }
        Decomposition { members: members.to_vec(), triples }
    }
}

impl Decomposition {
    fn resolved(&self) -> impl Iterator<Item = &(f64, f64, Vec<f64>)> {
        self.triples.iter().filter(|(value, ..)| *value > SMALLEST_SINGULAR_VALUE && !self.members.is_empty())
    }

    /// The norm of the part of the misfits that a full step would remove.
    fn gain(&self) -> f64 {
        self.resolved().map(|(_, part, _)| part * part).sum::<f64>().sqrt()
    }

    fn step(&self, damping: f64, unknowns: usize) -> Vec<f64> {
        let mut step = vec![0.0; unknowns];
        for (value, part, direction) in self.resolved() {
            add_scaled(&mut step, -part * value / (value * value + damping), direction);
        }
        step
    }
}

fn within_bounds(unknowns: &[Unknown], values: &[f64], step: &[f64]) -> Vec<f64> {
    let moved = |((unknown, &value), change): ((&Unknown, &f64), &f64)| {
        let limit = |bound: Option<f64>, none: f64| bound.map_or(none, |bound| value + TOWARDS_BOUND * (bound - value));
        (value + change).max(limit(unknown.min, f64::MIN)).min(limit(unknown.max, f64::MAX))
    };
    unknowns.iter().zip(values).zip(step).map(moved).collect()
}

/// What a correction leaves of the observations and the constraints. The other rows hold only the error of the cells.
fn fitted_rows(root: &Root, correction: &Correction) -> Vec<f64> {
    let sites = root.linearised.space.sites.iter().zip(&root.linearised.rows).zip(&correction.left);
    let rows = sites.flat_map(|((site, rows), left)| {
        let is_fitted = |((role, _), _): &(&(Role, f64), _)| {
            matches!(site.kind, Kind::Observation | Kind::Roughness) || *role == Role::Constraint
        };
        rows.roles().zip(left).filter(is_fitted).map(|(_, &left)| left)
    });
    rows.collect()
}

/// Words for a direction in which the constants can move. `relative` has each one's change over its [size](size_of).
fn combination(unknowns: &[Unknown], values: &[f64], direction: &[f64], relative: &[f64]) -> String {
    let most = position_of_largest(&Vec::from_iter(relative.iter().map(|change| change.abs())));
    let parts =
        Vec::from_iter((0..unknowns.len()).filter(|&index| relative[index].abs() > 0.01 * relative[most].abs()));
    let names = Vec::from_iter(parts.iter().map(|&index| unknowns[index].name.as_str())).join(" and ");
    if parts.len() == 1 {
        return names;
    }
    let length = 0.01 * values[most].abs().max(0.01 * size_of(&unknowns[most], values[most])) / direction[most];
    let change = |&index: &usize| match 100.0 * length * direction[index] / values[index] {
        percent if percent.abs() < 1e3 => format!("{} by {percent:+.2}%", unknowns[index].name),
        _ => format!("{} by {:+.1e}", unknowns[index].name, length * direction[index]),
    };
    let changes = Vec::from_iter(parts.iter().map(change)).join(" and ");
    format!("{names} separately, since changing {changes} leaves the fit as it is")
}
