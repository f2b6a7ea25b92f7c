//! One level of the adaptive loop: all that is measured of a solution on one mesh.

use std::collections::{BTreeMap, BTreeSet};

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use super::fit::{self, Fit};
use super::readings::{self, Uncertainty};
use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::Failure;
use crate::dense::{add_scaled, largest, moved};
use crate::formulation::Formulation;
use crate::guess::Start;
use crate::measure::{Conditioning, FirstStep, Leftover, in_richer_space, yardsticks};
use crate::mesh::{self, Shape};
use crate::newton::{Newton, Root};
use crate::norms::Tally;
use crate::space::{Loads, Space, fields_of};
use crate::{SAFETY, TRUSTED};

/// Constants are fitted once the fields are resolved this well. Before that a fit would wander, and might not come back.
const RESOLVED_FOR_FIT: f64 = 0.1;

/// The most by which the true error is taken to exceed the distance from the richer solution, where the floor covers the rest.
const MOST_SATURATION: f64 = 4.0;

/// The most that the decay of coefficients may foretell of that. A peak's decay slowly too, but only at first.
const MOST_FORETOLD: f64 = 2.0;

/// What each level hands on to the next.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Known {
    pub(super) unknowns: Vec<f64>,
    /// By field, its scale, or zero.
    pub(super) scales: Vec<f64>,
    /// By unknown field, the weight of its roughness.
    pub(super) penalties: Vec<f64>,
    /// The last solution of the whole problem, and its distance from the richer one.
    previous: Option<(Cells, f64)>,
    /// What the richer one left of the misfits.
    #[serde(default)]
    floor: f64,
    /// The error that rounding can cause, once the weakest mode has been resolved.
    rounding: Option<f64>,
    /// The violation of the constraints.
    violation: Option<f64>,
}

/// What one level has found.
pub(super) struct Level {
    pub(super) answer: Answer,
    pub(super) known: Known,
    /// By cell, the error that refining it would remove.
    pub(super) sources: Vec<f64>,
    pub(super) shapes: Vec<Shape>,
    /// The largest error that refining can lower.
    pub(super) error: f64,
    /// The largest error that it cannot.
    pub(super) lasting: f64,
    /// The error relative to the scales of the fields in each cell. It is infinite if the richer space has no root.
    pub(super) balanced_error: f64,
    /// The error below which the noise of observations makes refining pointless.
    pub(super) noise_floor: f64,
    /// Whether it is clear that the problem has one solution, or that it has not.
    pub(super) is_decided: bool,
    pub(super) is_singular: bool,
    /// Whether the same mesh is to be solved again, since constants have yet to be fitted or a penalty has changed.
    pub(super) is_unsettled: bool,
}

impl Known {
    pub(super) fn new(formulation: &Formulation, unknowns: Vec<f64>) -> Self {
        let scales = vec![0.0; formulation.fields];
        Self { unknowns, scales, penalties: Vec::new(), previous: None, floor: 0.0, rounding: None, violation: None }
    }

    /// Gives the unknown fields their first penalties, if they have none.
    pub(super) fn choose_penalties(&mut self, space: &Space, start: &Start) {
        if self.penalties.is_empty() {
            self.penalties = readings::first_penalties(space.formulation, start);
        }
    }

    /// Whether every level solves the same problem, so that their solutions can be compared.
    fn has_one_problem(&self) -> bool {
        self.unknowns.is_empty() && self.penalties.is_empty()
    }

    fn is_ready_to_fit(&self) -> bool {
        !self.unknowns.is_empty() && self.previous.as_ref().is_some_and(|(_, distance)| *distance < RESOLVED_FOR_FIT)
    }
}

/// Gives the loads in a space, for some values of the unknown constants.
type LoadsIn<'a> = dyn Fn(&Space, &[f64]) -> Result<Loads, Failure> + 'a;

impl Level {
    /// Measures a root, after fitting any unknown constants. `is_whole` is false on the way of a continuation.
    pub(super) fn measure(
        known: &Known,
        newton: &Newton,
        mut root: Root,
        mut loads: Loads,
        loads_in: &LoadsIn,
        is_whole: bool,
    ) -> Result<Self, Failure> {
        let space = root.linearised.space;
        let budget = newton.budget;
        let is_fitting = is_whole && known.is_ready_to_fit();
        if is_fitting {
            Fit { root, loads, .. } = Fit::new(newton, root, loads)?;
        }
        let is_open = is_whole && known.rounding.is_none();
        let weakness =
            is_open.then(|| root.linearised.weakest_mode(&root.linearised.mean_scales(), budget)).transpose()?;
        let Root { function, .. } = { root };

        let mut rich = Space::new(space.formulation, mesh::enriched(&space.mesh), budget)?;
        rich.penalise_roughness(&known.penalties);
        // The scales of an earlier level may be far off, so the measurement takes its own from the solution.
        let no_scales = vec![0.0; space.formulation.fields];
        let newton = in_richer_space(Newton { scales: &no_scales, ..*newton });
        let mut rich_loads = loads_in(&rich, &loads.unknowns)?;
        let start = rich.embed(space, &function);
        rich.amend(&start, &loads.unknowns, budget)?;
        let first = FirstStep::new(&newton, &rich, start.clone(), &rich_loads)?;
        let after_one_step = first.end();
        let balanced = first.linearised.mean_scales();
        let scales = yardsticks(&rich.spreads(&after_one_step), &rich.norms(&first.correction.function), &balanced);
        let mut level = Self {
            answer: Answer {
                model: space.model(function),
                unknowns: loads.unknowns.iter().copied().map(Inferred::unfitted).collect(),
                estimate: Estimate { scales: scales.clone(), ..Estimate::default() },
                richer: rich.model(Vec::new()),
            },
            known: Known { scales: scales.clone(), ..known.clone() },
            sources: first.sources(&scales, budget)?,
            shapes: Shape::all(&rich, &after_one_step, |cell| &first.linearised.scales[cell], &first.foci),
            error: 1.0,
            lasting: 0.0,
            balanced_error: first.linearised.norm(&first.correction.function),
            noise_floor: 0.0,
            is_decided: known.rounding.is_some(),
            is_singular: false,
            is_unsettled: false,
        };
        level.answer.richer.coefficients = after_one_step;
        let mut root = match newton.go_on(first.linearised, first.start, first.correction, &rich_loads) {
            // If Newton's corrections do not shrink there may be no solution near this one, and no error can be given.
            Err(Failure::Diverged | Failure::NotFinite(_)) => {
                return Ok(Self { balanced_error: f64::INFINITY, is_decided: false, ..level });
            }
            other => other?,
        };
        if is_fitting {
            let fit = Fit::new(&Newton { reduction: 0.0, ..newton }, root, rich_loads)?;
            level.take_fit(&fit);
            Fit { root, loads: rich_loads, .. } = fit;
        }
        let leftover = Leftover::new(&root, &rich_loads, budget)?;
        leftover.add_to(&mut level.sources);
        // Constants that are not fitted yet may leave conditions unmet.
        let is_complete = is_whole && (is_fitting || known.unknowns.is_empty());
        let violation = if is_complete { level.take_violation(&rich, &leftover) } else { 0.0 };
        level.answer.estimate.source = Some(leftover.source(&rich, &level.sources));
        let mut rounding = known.rounding.unwrap_or(0.0);
        let is_blind =
            root.linearised.is_ill_conditioned() && root.linearised.weakest_mode(&balanced, budget)?.is_hidden;
        if is_blind && known.rounding.is_some() {
            // The problem is well posed, but this mesh is too fine for the digits that there are.
            return Err(Failure::Diverged);
        }
        if let Some(weakness) = weakness.filter(|_| is_blind || level.balanced_error.max(leftover.floor()) < TRUSTED) {
            let conditioning = Conditioning::new(weakness.singular_value, &root, &balanced, budget)?;
            rounding = level.take_conditioning(&rich, &conditioning, &balanced);
        }
        rounding += root.noise();
        level.answer.estimate.doubts.extend(unseen_rule(&rich));
        let mut by_noise = vec![0.0; scales.len()];
        if is_complete && !space.formulation.observations.list.is_empty() {
            by_noise = level.take_readings(&root, Uncertainty::new(&root, &known.penalties, &scales, budget)?);
        }

        let spreads = rich.spreads(&root.function);
        let relative = |error: &[f64]| Tally::new(&rich, &root.function, error).relative(&spreads, &scales);
        let distances = relative(&moved(&root.function, -1.0, &start));
        let distance = largest(distances.iter().copied());
        // Near a singularity, two more degrees remove only part of the error. This level shows what part that was on the last.
        let saturation =
            known.previous.as_ref().filter(|_| is_complete && distance < TRUSTED && known.has_one_problem());
        let saturation = saturation.map_or(1.0, |(model, measured)| {
            let error = largest(relative(&moved(&root.function, -1.0, &rich.project(&fields_of(model)))));
            // If even its floor did not cover that error, this level's estimate may fall as far short.
            (error / measured).min(MOST_SATURATION).max(error / measured.hypot(known.floor))
        });
        // Until a level has been resolved, only the decay of the coefficients tells that part.
        let is_first_resolved =
            distance < TRUSTED && known.previous.as_ref().is_none_or(|(_, measured)| *measured >= TRUSTED);
        let foretold = if is_first_resolved { level.foretold_saturation() } else { 1.0 };
        let factor = SAFETY * if saturation.is_finite() { saturation.max(foretold) } else { foretold };
        let shift = level.shift_of_constants(space.formulation);
        let refinable = |distance: f64| (factor * distance).hypot(leftover.floor()).max(shift);
        let errors = distances
            .iter()
            .zip(&by_noise)
            .map(|(&distance, noise)| refinable(distance).hypot(*noise) + violation + rounding);
        let errors = Vec::from_iter(errors);
        let is_measured =
            level.is_decided || !level.answer.estimate.doubts.is_empty() || largest(errors.iter().copied()) > TRUSTED;
        level.answer.estimate.errors =
            Some(errors).filter(|errors| is_complete && is_measured && errors.iter().all(|error| error.is_finite()));
        level.error = (refinable(distance) + violation - level.lasting).min(f64::MAX);
        level.lasting += rounding + largest(by_noise);
        if is_whole {
            level.known.previous = Some((level.answer.model.clone(), distance.min(f64::MAX)));
            level.known.floor = leftover.floor().min(f64::MAX);
            level.is_unsettled |= !is_fitting && level.known.is_ready_to_fit();
            level.is_decided &= is_complete;
        }
        level.answer.richer.coefficients = root.function;
        Ok(level)
    }

    /// The error over the distance from the richer solution, if the coefficients go on falling as they do in the tail.
    /// That is a geometric series in each cell, and the cells count by the error that they cause.
    fn foretold_saturation(&self) -> f64 {
        let in_cell = |shape: &Shape| {
            let left = shape.decay[0].powi(mesh::ENRICHMENT as i32);
            if left.is_nan() { 1.0 } else { 1.0 / (1.0 - left).max(1.0 / MOST_FORETOLD) }
        };
        let weighted: f64 = self.shapes.iter().zip(&self.sources).map(|(shape, source)| in_cell(shape) * source).sum();
        (weighted / self.sources.iter().sum::<f64>()).max(1.0)
    }

    fn take_fit(&mut self, fit: &Fit) {
        let (standard_errors, doubts) = fit.judge(self.balanced_error);
        self.answer.estimate.doubts.extend(doubts);
        self.known.unknowns.clone_from(&fit.loads.unknowns);
        for ((unknown, &richer), by_noise) in
            self.answer.unknowns.iter_mut().zip(&fit.loads.unknowns).zip(standard_errors)
        {
            unknown.richer = richer;
            // With exact observations, what is left is the error of the cells.
            unknown.standard_error = by_noise.map(|by_noise| by_noise.hypot(SAFETY * (richer - unknown.value)));
        }
    }

    /// The largest relative change of a constant from the model to the richer solution.
    fn shift_of_constants(&self, formulation: &Formulation) -> f64 {
        let pairs = formulation.problem.unknowns.iter().zip(&self.answer.unknowns);
        let shifts = pairs.map(|(given, found)| (found.richer - found.value).abs() / fit::size_of(given, found.value));
        if self.answer.estimate.doubts.is_empty() { largest(shifts) } else { 0.0 }
    }

    /// Gives the violation of the constraints. One that outlasts a refinement is not for want of polynomials.
    fn take_violation(&mut self, rich: &Space, leftover: &Leftover) -> f64 {
        let violation = leftover.violation().min(f64::MAX);
        if self.known.violation.is_some_and(|last| violation > last / 2.0) {
            self.lasting = violation;
            self.answer.estimate.doubts.extend((violation > TRUSTED).then(|| leftover.contradiction(rich)));
        } else {
            leftover.add_violations_to(&mut self.sources);
        }
        self.known.violation = Some(violation);
        violation
    }

    /// Gives the error that rounding can cause. The weakest mode was measured against the `balanced` scales.
    fn take_conditioning(&mut self, rich: &Space, conditioning: &Conditioning, balanced: &[f64]) -> f64 {
        let magnification = largest(balanced.iter().zip(&self.known.scales).map(|(balanced, scale)| balanced / scale));
        let rounding = conditioning.error * magnification.clamp(1.0, 1e3);
        self.is_singular = conditioning.is_singular();
        // The penalty on an unknown field fixes its modes however weak they are, and its uncertainty says how well.
        if conditioning.is_settled() || (!self.known.penalties.is_empty() && !self.is_singular) {
            self.known.rounding = Some(rounding);
            self.is_decided = true;
        } else {
            self.answer.estimate.doubts.push(conditioning.doubt(rich, balanced));
            let of_mode = conditioning.sources(rich);
            let factor =
                self.sources.iter().sum::<f64>().max(f64::EPSILON) / of_mode.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            add_scaled(&mut self.sources, factor, &of_mode);
        }
        rounding
    }

    /// Gives the error of each field that the noise of the observations causes.
    fn take_readings(&mut self, root: &Root, uncertainty: Uncertainty) -> Vec<f64> {
        self.answer.estimate.doubts.extend(readings::poor_fits(root));
        self.noise_floor = 1e-3 * readings::scatter(root).min(TRUSTED);
        let changes = uncertainty.penalties.iter().zip(&self.known.penalties).map(|(new, old)| (new / old).ln().abs());
        self.is_unsettled = largest(changes) > 0.5 && self.balanced_error < largest(uncertainty.errors.iter().copied());
        self.known.penalties = uncertainty.penalties;
        uncertainty.errors
    }
}

/// A boundary rule that applies somewhere, but at no site.
pub(crate) fn unseen_rule(space: &Space) -> Option<Doubt> {
    // Where subdomains overlap, a rule that one of them has may lie in the cells of another.
    if space.formulation.problem.geometry.interfaces().iter().any(|interface| interface.overlap.is_some()) {
        return None;
    }
    let used = BTreeSet::from_iter(space.sites.iter().map(|site| std::ptr::from_ref(site.misfits)));
    space.formulation.parts.values().find_map(|part| {
        let is_unseen = |&&rule: &&usize| {
            let conditions = space.formulation.rule(part, rule);
            !conditions.list.is_empty() && !used.contains(&std::ptr::from_ref(conditions))
        };
        let rule = part.subdomain.shares.iter().flat_map(BTreeMap::keys).find(is_unseen)?;
        Some(Doubt::Unseen(part.subdomain.boundary[*rule].written.join(", ")))
    })
}
