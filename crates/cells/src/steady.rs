//! The adaptive loop for a problem that is solved all at once: a steady one, or one whose times are tied together.
//!
//! Each level solves on a mesh, measures the error in a richer space, and refines the cells that cause it.

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::{Budget, Failure};
use crate::continuation::Continuation;
use crate::dense::{largest, moved};
use crate::fit::{self, Fit};
use crate::measure::{Conditioning, FirstStep, Leftover, in_richer_space, yardsticks};
use crate::mesh::{self, Aim, Element, Shape};
use crate::newton::{Newton, Root};
use crate::solver::{Context, Stop};
use crate::space::{Loads, Space, fields_of};
use crate::{SAFETY, TRUSTED};

/// The most by which one level aims to lower the error. The shapes of the cells foretell no more.
const MOST_REDUCTION: f64 = 30.0;

/// The loop has stalled when the coefficients have grown by this factor without halving the error.
const STALL_GROWTH: f64 = 4.0;

/// The state between two levels.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Steady {
    mesh: Vec<Element>,
    unknowns: Vec<f64>,
    continuation: Continuation,
    /// By field, its scale on the last level, or zero.
    scales: Vec<f64>,
    /// The solution of the last level, and the norm of its measured error.
    previous: Option<(Cells, f64)>,
    /// For each level, its number of coefficients and its error.
    history: Vec<[f64; 2]>,
    /// The error that the weakest mode allows, once that mode has been resolved.
    settled: Option<f64>,
    /// The violation of the constraints on the last level.
    violation: Option<f64>,
    pub(crate) best: Option<Answer>,
}

/// What one level has found.
struct Level {
    answer: Answer,
    /// By cell, the error that refining it would remove.
    sources: Vec<f64>,
    shapes: Vec<Shape>,
    scales: Vec<f64>,
    /// The largest error that refining can lower.
    error: f64,
    /// The norm of the difference between the two spaces, relative to `scales`.
    difference: f64,
    /// The same, relative to the scales of the fields in each cell. It is infinite if the richer space has no root.
    balanced_difference: f64,
    violation: f64,
    /// The error below which the noise of observations makes refining pointless.
    noise_floor: f64,
    settled: Option<f64>,
    is_singular: bool,
    dbg: (f64, f64),
}

impl Steady {
    pub(crate) fn new(context: &Context, tolerance: f64, unknowns: Vec<f64>, start: Option<Cells>) -> Self {
        Self {
            mesh: Self::first_mesh(context, tolerance),
            unknowns,
            continuation: Continuation::new(start),
            scales: vec![0.0; context.formulation.fields],
            previous: None,
            history: Vec::new(),
            settled: None,
            violation: None,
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

    /// Solves one level. A failure leaves the state as it was.
    pub(crate) fn step(&mut self, context: &Context, tolerance: f64, budget: &Budget) -> Result<Option<Stop>, Failure> {
        let formulation = &context.formulation;
        let space = Space::new(formulation, self.mesh.clone(), budget)?;
        let expected = self
            .history
            .last()
            .map_or(TRUSTED, |[_, error]| (error / MOST_REDUCTION).clamp(tolerance.min(TRUSTED), TRUSTED));
        let scales = self.scales.clone();
        let newton = Newton {
            budget,
            tolerance: 0.03 * expected,
            reduction: 0.0,
            most_factorisations: 12,
            scales: &scales,
            enrichment: 0,
        };
        let attempt = self.continuation.attempt(&newton, &space, &self.unknowns)?;
        let Some(root) = attempt.root else {
            let doubt = self.continuation.retreat(attempt.share, attempt.fault);
            return Ok(doubt.map(|doubt| self.give_up(&space, doubt)));
        };
        let level = self.measure(context, &newton, &space, root, attempt.loads, attempt.share == 1.0)?;
        crate::trace!(
            1,
            "share {:.3} cells {} size {} maxp {} error {:.1e} sat {:.1} floor {:.1e} diff {:.1e} balanced {:.1e} violation {:.1e} est {:?} work {:.1e} {:?}",
            attempt.share,
            self.mesh.len(),
            space.len(),
            self.mesh.iter().map(|e| e.cell.degree).max().unwrap(),
            level.error,
            level.dbg.0,
            level.dbg.1,
            level.difference,
            level.balanced_difference,
            level.violation,
            level.answer.estimate.errors.iter().flatten().map(|e| format!("{e:.1e}")).collect::<Vec<_>>(),
            budget.spent(),
            level.answer.estimate.source.as_ref().map(|s| (&s.misfit, &s.place))
        );
        match space.is_linear() {
            true => self
                .continuation
                .start_from(space.spreads(&level.answer.model.coefficients).iter().map(|own| own.mean).collect()),
            false => self.continuation.advance(attempt.share, &level.answer.richer, level.balanced_difference),
        }
        self.scales.clone_from(&level.scales);
        if attempt.share < 1.0 {
            let goal = self.continuation.accuracy();
            if level.balanced_difference > goal {
                self.refine(context, &level, (goal / 2.0 / level.balanced_difference).max(0.1));
            }
            return Ok(None);
        }
        Ok(self.conclude(context, level, tolerance))
    }

    /// Measures the error of a root, after fitting any unknown constants.
    fn measure(
        &self,
        context: &Context,
        newton: &Newton,
        space: &Space,
        root: Root,
        loads: Loads,
        is_whole: bool,
    ) -> Result<Level, Failure> {
        let formulation = &context.formulation;
        let budget = newton.budget;
        let last_error = self.history.last().map_or(f64::INFINITY, |[_, error]| *error);
        // A fit on cells that do not resolve the fields would wander, and might not come back.
        let is_fitting = is_whole && !self.unknowns.is_empty() && last_error < 10.0 * TRUSTED;
        let (root, loads) = match is_fitting {
            true => Fit::new(newton, root, loads).map(|fit| (fit.root, fit.loads))?,
            false => (root, loads),
        };
        let spreads = space.spreads(&root.function);
        let needs_conditioning = is_whole && self.settled.is_none();
        let coarse_weakness = match needs_conditioning {
            true => {
                root.linearised
                    .weakest_mode(&yardsticks(&spreads, &self.scales, &root.linearised.mean_scales()), budget)?
                    .singular_value
            }
            false => 0.0,
        };
        let Root { function, linearised, .. } = root;
        drop(linearised);

        let rich = Space::new(formulation, mesh::enriched(&space.mesh), budget)?;
        let rich_newton = in_richer_space(*newton);
        let rich_loads = self.continuation.loads(&rich, &loads.unknowns, budget)?;
        let start = rich.embed(space, &function);
        let first = FirstStep::new(&rich_newton, &rich, start.clone(), &rich_loads)?;
        let balanced = first.linearised.mean_scales();
        let mut richer = first.end();
        let scales = yardsticks(&rich.spreads(&richer), &rich.norms(&first.correction.function), &balanced);
        let mut sources = first.sources(&scales, budget)?;
        let cell_scales = first.linearised.scales.clone();
        let foci = first.foci.clone();
        let mut balanced_difference = first.linearised.norm(&first.correction.function);

        let mut estimate = Estimate { scales: scales.clone(), ..Estimate::default() };
        let mut unknowns =
            Vec::from_iter(loads.unknowns.iter().map(|&value| Inferred { value, richer: value, standard_error: None }));
        let (mut floor, mut violation, mut noise_floor) = (1.0, 0.0, 0.0);
        let (mut settled, mut is_singular, mut weak_error) = (self.settled, false, self.settled.unwrap_or(0.0));
        match rich_newton.go_on(first.linearised, first.start, first.correction, &rich_loads) {
            Err(Failure::Diverged | Failure::NotFinite(_)) => balanced_difference = f64::INFINITY,
            Err(failure) => return Err(failure),
            Ok(mut root) => {
                let mut rich_loads = rich_loads;
                if is_fitting {
                    let fit = Fit::new(&Newton { reduction: 0.0, ..rich_newton }, root, rich_loads)?;
                    let (standard_errors, doubts) = fit.judge(balanced_difference);
                    estimate.doubts.extend(doubts);
                    for ((unknown, &richer), standard_error) in
                        unknowns.iter_mut().zip(&fit.loads.unknowns).zip(standard_errors)
                    {
                        *unknown = Inferred { richer, standard_error, ..*unknown };
                    }
                    (root, rich_loads) = (fit.root, fit.loads);
                }
                estimate.doubts.extend(fit::poor_fits(&rich, &root));
                noise_floor = 1e-3 * fit::scatter(&root).min(TRUSTED);
                let leftover = Leftover::new(&root, &rich_loads, budget)?;
                leftover.add_to(&mut sources);
                floor = leftover.floor();
                // Constants that are not fitted yet may leave conditions unmet.
                violation = if is_fitting || unknowns.is_empty() { leftover.violation() } else { 0.0 };
                if violation > TRUSTED && self.has_persisted(violation) {
                    estimate.doubts.push(leftover.contradiction(&rich));
                } else if !self.has_persisted(violation) {
                    leftover.add_violations_to(&mut sources);
                }
                estimate.source = Some(leftover.source(&rich, &sources));
                if needs_conditioning && balanced_difference.max(floor) < TRUSTED {
                    let conditioning = Conditioning::new(coarse_weakness, &root, &scales, budget)?;
                    weak_error = conditioning.error;
                    is_singular = conditioning.is_singular();
                    if conditioning.is_settled() {
                        settled = Some(conditioning.error);
                    } else {
                        estimate.doubts.push(conditioning.doubt(&rich, &scales));
                        let weak_sources = conditioning.sources(&rich);
                        let factor = sources.iter().sum::<f64>().max(f64::EPSILON)
                            / weak_sources.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                        sources = moved(&sources, factor, &weak_sources);
                    }
                }
                richer = root.function;
            }
        }

        let relative = |error: &[f64]| {
            Vec::from_iter(rich.norms(error).into_iter().zip(&scales).map(|(norm, scale)| norm / scale))
        };
        let differences = relative(&moved(&richer, -1.0, &start));
        let difference = largest(differences.iter().copied());
        // Near a singularity, two more degrees remove only part of the error. This level shows what part that was on the
        // last one.
        let saturation =
            self.previous.as_ref().filter(|_| is_whole && difference < TRUSTED).map_or(1.0, |(model, measured)| {
                (largest(relative(&moved(&richer, -1.0, &rich.project(&fields_of(model))))) / measured).clamp(1.0, 4.0)
            });
        let problem = formulation.problem;
        let shifts = problem
            .unknowns
            .iter()
            .zip(&unknowns)
            .map(|(given, found)| (found.richer - found.value).abs() / fit::size_of(given, found.value));
        let shift = if estimate.doubts.is_empty() { largest(shifts) } else { 0.0 };
        let factor = SAFETY * if saturation.is_nan() { 1.0 } else { saturation };
        let errors =
            differences.iter().map(|difference| (factor * difference).hypot(floor).max(shift) + violation + weak_error);
        let is_measured = settled.is_some() || !estimate.doubts.is_empty() || difference > TRUSTED;
        let is_measured = is_measured && (is_fitting || unknowns.is_empty());
        estimate.errors =
            Some(Vec::from_iter(errors)).filter(|errors| is_measured && errors.iter().all(|error| error.is_finite()));
        let shapes = Shape::all(&rich, &richer, |cell| &cell_scales[cell], &foci);
        Ok(Level {
            answer: Answer { model: space.model(function), richer: rich.model(richer), unknowns, estimate },
            sources,
            shapes,
            scales,
            error: (factor * difference).hypot(floor).max(shift).min(f64::MAX),
            difference: difference.min(f64::MAX),
            balanced_difference,
            violation,
            noise_floor,
            settled,
            is_singular,
            dbg: (saturation, floor),
        })
    }

    /// Whether a violation of the constraints has outlasted a refinement, so that too few polynomials are not its cause.
    fn has_persisted(&self, violation: f64) -> bool {
        self.violation.is_some_and(|last| violation > last / 2.0)
    }

    /// Keeps a level of the whole problem if it is the best so far, and decides how to go on.
    fn conclude(&mut self, context: &Context, level: Level, tolerance: f64) -> Option<Stop> {
        let estimate = &level.answer.estimate;
        let is_contradictory = self.has_persisted(level.violation);
        let goal = tolerance.max(level.noise_floor);
        let lasting = level.settled.unwrap_or(0.0) + if is_contradictory { level.violation } else { 0.0 };
        let is_open = estimate.errors.is_none() || (level.settled.is_none() && !level.is_singular);
        let stop = if estimate.worst() <= goal {
            Some(Stop::Converged)
        } else if level.is_singular {
            Some(Stop::Stalled)
        } else if !is_open
            && (level.error + level.violation - lasting <= goal.max(lasting) / 2.0 || self.has_stalled(&level))
        {
            Some(Stop::Stalled)
        } else {
            None
        };
        let mesh = self.mesh.clone();
        let is_waiting_to_fit = !self.unknowns.is_empty()
            && level.error < 10.0 * TRUSTED
            && self.history.last().is_none_or(|[_, error]| *error >= 10.0 * TRUSTED);
        // The mesh is refined even at the end, in case the tolerance is then tightened.
        if !is_waiting_to_fit {
            self.refine(context, &level, (0.7 * goal / level.error).min(0.5));
        }
        self.history.push([level.answer.model.parameters() as f64, level.error]);
        self.previous = Some((level.answer.model.clone(), level.difference));
        self.unknowns = level.answer.unknowns.iter().map(|unknown| unknown.richer).collect();
        self.violation = Some(level.violation.min(f64::MAX));
        self.settled = level.settled;
        // A doubt that a finer mesh raises outweighs the confidence of a coarser one.
        if self
            .best
            .as_ref()
            .is_none_or(|best| !estimate.doubts.is_empty() || estimate.worst() <= best.estimate.worst())
        {
            self.best = Some(level.answer);
        }
        stop.or((mesh == self.mesh && !is_waiting_to_fit).then_some(Stop::Stalled))
    }

    fn has_stalled(&self, level: &Level) -> bool {
        let size = level.answer.model.parameters() as f64;
        let earlier = self.history.iter().rev().skip(3).filter(|[earlier, _]| STALL_GROWTH * earlier <= size);
        let least = earlier.map(|[_, error]| *error).fold(f64::INFINITY, f64::min);
        let lately = self.history.iter().map(|[_, error]| *error).fold(level.error, f64::min);
        least < TRUSTED && lately > least / 2.0
    }

    fn refine(&mut self, context: &Context, level: &Level, reduction: f64) {
        for (c, e) in self.mesh.iter().enumerate() {
            crate::trace!(
                3,
                "   {:.4?} p {} src {:.1e} {:.2?} tail {:.1e}",
                e.cell.bounds(),
                e.cell.degree,
                level.sources[c],
                level.shapes[c].decay,
                level.shapes[c].tails[0]
            );
        }
        let aim = Aim { next: reduction.max(1.0 / crate::knob("RED", 15.0)), last: reduction, may_cut_time: true };
        self.mesh = mesh::refine(context, &self.mesh, &level.sources, &level.shapes, aim);
    }

    /// Ends with the furthest solution that continuation has found.
    fn give_up(&mut self, space: &Space, doubt: Doubt) -> Stop {
        if self.best.as_ref().is_none_or(|best| best.estimate.worst() > TRUSTED) {
            let model = self.continuation.furthest(space);
            let unknowns =
                self.unknowns.iter().map(|&value| Inferred { value, richer: value, standard_error: None }).collect();
            let estimate = Estimate { doubts: vec![doubt], ..Estimate::default() };
            self.best = Some(Answer { richer: model.clone(), model, unknowns, estimate });
        }
        Stop::Stalled
    }
}
