//! The adaptive loop for a problem that is solved all at once: a steady one, or one whose times are tied together.
//!
//! Each level solves on a mesh, measures the error in a richer space, and refines the cells that cause it.

mod branch;
mod continuation;
pub(crate) mod fit;
mod level;
mod readings;

use branch::{Branch, Signs};
pub(crate) use branch::{drives, has_maximum_principle};
use continuation::Continuation;
pub(crate) use level::unseen_rule;
use level::{Known, Level};
use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use crate::TRUSTED;
use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::{Budget, Failure};
use crate::judge::Distance;
use crate::mesh::{self, Aim, Element};
use crate::newton::Newton;
use crate::solver::{Context, Stop};
use crate::space::{Space, fields_of};

/// The most by which one level aims to lower the error. The shapes of the cells foretell no more.
pub(crate) const MOST_REDUCTION: f64 = 15.0;

/// A level aims at this share of the goal. Halving an error adds about a quarter to the work, but a near miss doubles it.
pub(crate) const AIM: f64 = 0.35;

/// The loop has stalled when the coefficients have grown by this factor without halving the error.
const STALL_GROWTH: f64 = 4.0;

/// The most levels in a row that are solved on one mesh, while constants or penalties settle.
const MOST_REPEATS: usize = 12;

/// The state between two levels.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Steady {
    mesh: Vec<Element>,
    continuation: Continuation,
    known: Known,
    /// For each level, its number of coefficients and its error.
    history: Vec<[f64; 2]>,
    /// How many levels in a row have kept the mesh.
    repeats: usize,
    #[serde(default)]
    branch: Branch,
    pub(crate) best: Option<Answer>,
}

impl Steady {
    pub(crate) fn new(context: &Context, tolerance: f64, unknowns: Vec<f64>, start: Option<Cells>) -> Self {
        Self {
            mesh: Self::first_mesh(context, tolerance),
            continuation: Continuation::new(start),
            known: Known::new(&context.formulation, unknowns),
            history: Vec::new(),
            repeats: 0,
            branch: Branch::default(),
            best: None,
        }
    }

    pub(crate) fn first_mesh(context: &Context, tolerance: f64) -> Vec<Element> {
        let formulation = &context.formulation;
        let span = formulation.problem.span();
        let time_degree = span.map_or(0, |_| 2 + 2 * formulation.time_orders.iter().copied().fold(1, usize::max));
        let axes = formulation.problem.variables().len();
        context.landmarks.apply(formulation, mesh::coarsest(formulation, tolerance, span, time_degree), axes)
    }

    /// Starts from the mesh whose richer cells are given, with the cuts that this problem's own formulas ask for.
    pub(crate) fn take_mesh(&mut self, context: &Context, richer: &Cells) {
        let formulation = &context.formulation;
        let axes = formulation.problem.variables().len();
        self.mesh = context.landmarks.apply(formulation, mesh::poorer(formulation, richer.cells()), axes);
    }

    /// How many times more coefficients the next level has than the last whole one.
    pub(crate) fn growth(&self, context: &Context) -> f64 {
        let next = context.formulation.fields * self.mesh.iter().map(|element| element.cell.size()).sum::<usize>();
        self.history.last().map_or(1.0, |[last, _]| next as f64 / last)
    }

    /// Solves one level. A failure leaves the state as it was.
    pub(crate) fn step(&mut self, context: &Context, tolerance: f64, budget: &Budget) -> Result<Option<Stop>, Failure> {
        let mut space = Space::new(&context.formulation, self.mesh.clone(), budget)?;
        let mut known = self.known.clone();
        self.continuation.choose_start(&space, &known.unknowns, budget)?;
        self.branch.set_out(&space, &self.continuation);
        known.choose_penalties(&space, self.continuation.start());
        space.penalise_roughness(&known.penalties);
        let last_error = self.history.last().map_or(1.0, |[_, error]| *error);
        let expected = (last_error / MOST_REDUCTION).max(tolerance).min(TRUSTED);
        let newton = Newton {
            budget,
            tolerance: 0.02 * expected,
            reduction: 0.0,
            most_factorisations: 12,
            scales: &known.scales,
            enrichment: 0,
        };
        let attempt = self.continuation.attempt(&newton, &space, &known.unknowns)?;
        let start = self.continuation.first_start().clone();
        let Some(root) = attempt.root.filter(|root| self.branch.admits(root, &start, &known.unknowns)) else {
            let doubt = self.continuation.retreat(&space, attempt.share, attempt.fault);
            return Ok(doubt.map(|doubt| self.give_up(&space, doubt)));
        };
        let is_whole = attempt.share == 1.0;
        let loads_in = |space: &Space, unknowns: &[f64]| self.continuation.loads(space, unknowns, budget);
        let signs = if is_whole { self.branch.examine(&root, budget)? } else { Signs::default() };
        let mut level = Level::measure(&known, &newton, root, attempt.loads, &loads_in, is_whole)?;
        if self.branch.rejects(&signs, &level.answer) {
            self.continuation.start_again();
            (self.best, self.history) = (None, Vec::new());
            return Ok(None);
        }
        if is_whole && level.answer.estimate.worst() <= tolerance.max(TRUSTED) {
            self.branch.decide(context, (&space, &start), (&signs, &level.answer), budget)?;
        }
        level.answer.estimate.doubts.extend(self.branch.doubt(&space, &level.answer.model));
        match space.is_linear() {
            true => self.continuation.start_from(&space.spreads(&level.answer.model.coefficients)),
            false => self.continuation.advance(attempt.share, &level.answer.richer, level.balanced_error),
        }
        self.known = level.known.clone();
        if is_whole {
            return Ok(self.conclude(context, level, tolerance));
        }
        let goal = self.continuation.accuracy();
        if level.balanced_error > goal {
            self.refine(context, &level, (goal / 2.0 / level.balanced_error).max(0.1));
        }
        Ok(None)
    }

    /// Keeps a level of the whole problem if it is the best so far, and decides how to go on.
    fn conclude(&mut self, context: &Context, level: Level, tolerance: f64) -> Option<Stop> {
        let estimate = &level.answer.estimate;
        let goal = tolerance.max(level.noise_floor);
        let is_repeated = level.is_unsettled && self.repeats < MOST_REPEATS;
        let is_pointless = level.error <= goal.max(level.lasting) / 2.0
            || has_stalled(&self.history, level.answer.model.parameters() as f64, level.error);
        let stop = if estimate.worst() <= goal && !is_repeated {
            Some(Stop::Converged)
        } else {
            (level.is_singular || (is_pointless && level.is_decided && !is_repeated)).then_some(Stop::Stalled)
        };
        let mesh = self.mesh.clone();
        self.repeats = if is_repeated { self.repeats + 1 } else { 0 };
        if !is_repeated {
            // The mesh is refined even at the end, in case the tolerance is then tightened.
            self.refine(context, &level, (AIM * goal.max(level.lasting / 2.0) / level.error).min(0.5));
        }
        self.history.push([level.answer.model.parameters() as f64, level.error]);
        // A doubt that a finer mesh raises outweighs the confidence of a coarser one.
        let is_better = |best: &Answer| !estimate.doubts.is_empty() || estimate.worst() <= best.estimate.worst();
        match self.best.as_mut().filter(|best| !is_better(best)) {
            Some(best) => hold_against(context, best, &level.answer),
            None => self.best = Some(level.answer),
        }
        stop.or((mesh == self.mesh && !is_repeated).then_some(Stop::Stalled))
    }

    /// Refines so that the error should fall to the share `reduction` of itself.
    fn refine(&mut self, context: &Context, level: &Level, reduction: f64) {
        let aim = Aim { next: reduction.max(1.0 / MOST_REDUCTION), last: reduction, may_cut_time: true };
        self.mesh = mesh::refine(context, &self.mesh, &level.sources, &level.shapes, aim);
    }

    /// Ends with the furthest solution that continuation has found.
    fn give_up(&mut self, space: &Space, doubt: Doubt) -> Stop {
        if self.best.as_ref().is_none_or(|best| best.estimate.worst() > TRUSTED) {
            let model = self.continuation.furthest(space);
            let unknowns = self.known.unknowns.iter().copied().map(Inferred::unfitted).collect();
            let estimate = Estimate { doubts: vec![doubt], ..Estimate::default() };
            self.best = Some(Answer { richer: model.clone(), model, unknowns, estimate });
        }
        Stop::Stalled
    }
}

/// Whether a level with so many coefficients and this error shows that refining no longer helps.
/// `history` has both numbers for each earlier level.
pub(crate) fn has_stalled(history: &[[f64; 2]], size: f64, error: f64) -> bool {
    let earlier = history.iter().rev().skip(3).filter(|[earlier, _]| STALL_GROWTH * earlier <= size);
    let least = earlier.map(|[_, error]| *error).fold(f64::INFINITY, f64::min);
    let lately = history.iter().map(|[_, error]| *error).fold(error, f64::min);
    // Large errors may stay large until the cells resolve a wave or a layer, and fall quickly from then on.
    least < TRUSTED && lately > least / 2.0
}

/// Raises the errors of an answer to what a later one shows them to be at least: their distance, less the later one's error.
fn hold_against(context: &Context, answer: &mut Answer, later: &Answer) {
    let (Some(errors), Some(later_errors)) = (&mut answer.estimate.errors, &later.estimate.errors) else { return };
    let distance = Distance::from_answer(&context.formulation, &fields_of(&answer.model), later);
    for ((error, distance), later_error) in errors.iter_mut().zip(distance.by_field).zip(later_errors) {
        *error = error.max(distance - later_error);
    }
}
