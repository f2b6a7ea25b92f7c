//! The solver as a state that is stepped, and its limits.

use seamline_nets::Cells;
use seamline_problem::Problem;
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::{Budget, Failure};
use crate::formulation::Formulation;
use crate::march::March;
use crate::mesh::{self, Landmarks};
use crate::modes::{Mode, Modes};
use crate::space::Space;
use crate::steady::Steady;

/// The fields of any model: given a subdomain and points in it, a column for each field.
pub type Fields<'a> = &'a (dyn Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync);

/// What to aim at, and what that may cost.
///
/// Work is counted in operations, so that a run does not depend on the clock. A core does about 3e10 a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The relative L2 error to reach in every field.
    pub tolerance: f64,
    /// An error that is good enough to stop at once `usual_work` is spent.
    pub good_enough: f64,
    /// The work for a solve that has reached `good_enough`.
    pub usual_work: f64,
    /// The work for one that has not.
    pub most_work: f64,
    /// The bytes of memory that it may take.
    pub memory: f64,
}

impl Default for Settings {
    /// Aims at 1e-6 for about ten seconds, and goes on for some minutes only while the error is above 1e-3.
    fn default() -> Self {
        Self { tolerance: 1e-6, good_enough: 1e-3, usual_work: 3e11, most_work: 5e12, memory: f64::INFINITY }
    }
}

/// Why a solve has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The error is within the tolerance.
    Converged,
    /// More work would not lower the error.
    Stalled,
    /// The work is spent.
    Budget,
    /// The next mesh would not fit in memory.
    Memory,
    /// The caller asked to stop. The state is as before that step, and can be stepped on.
    Halted,
}

/// Why cells cannot be laid over a problem.
#[derive(Debug, thiserror::Error)]
#[error("cannot give each overlap to one subdomain: {0}")]
pub struct Error(#[from] seamline_geometry::Error);

/// All that a solve has done so far. With the problem and the settings, it decides all that follows.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    method: Method,
    work: f64,
    /// The work of the last step.
    last_work: f64,
    /// A formula that was not finite.
    fault: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    Steady(Box<Steady>),
    March(Box<March>),
    Modes(Box<Modes>),
}

/// What follows from the problem alone.
pub(crate) struct Context<'p> {
    pub(crate) formulation: Formulation<'p>,
    pub(crate) landmarks: Landmarks,
    /// The times at which a slab must end, ascending.
    pub(crate) stops: Vec<f64>,
}

/// Solves one problem, a level or a slab at a time.
pub struct Solver<'p> {
    context: Context<'p>,
    settings: Settings,
    state: State,
}

impl<'p> Context<'p> {
    fn new(problem: &'p Problem) -> Result<Self, Error> {
        let formulation = Formulation::new(problem)?;
        let landmarks = Landmarks::new(&formulation);
        let mut stops = Vec::new();
        if let Some(time) = &problem.time {
            let [first, last] = time.span;
            let slabs = time.slabs.unwrap_or(1);
            stops = landmarks.times(formulation.dimension);
            stops.extend((1..slabs).map(|slab| first + (last - first) * slab as f64 / slabs as f64));
            stops.sort_by(f64::total_cmp);
        }
        Ok(Self { formulation, landmarks, stops })
    }
}

impl<'p> Solver<'p> {
    /// A solver that has done nothing yet.
    pub fn new(problem: &'p Problem, settings: Settings) -> Result<Self, Error> {
        Self::starting(problem, settings, None, &[])
    }

    /// One whose first guesses are the fields of some model, and values for the unknown constants.
    ///
    /// Of the several solutions of a nonlinear problem, it finds the one near those fields, unless the problem has a
    /// guess of its own. A march needs no guess.
    pub fn starting(
        problem: &'p Problem,
        settings: Settings,
        fields: Option<Fields>,
        unknowns: &[f64],
    ) -> Result<Self, Error> {
        let context = Context::new(problem)?;
        let method = if let Some(asked) = problem.eigenvalue {
            Method::Modes(Modes::new(&context, asked, settings.tolerance).into())
        } else if problem.is_causal() {
            Method::March(March::new(&context, settings.tolerance).into())
        } else {
            let starts = problem
                .unknowns
                .iter()
                .enumerate()
                .map(|(index, own)| unknowns.get(index).copied().unwrap_or(own.start));
            let start = fields.filter(|_| !problem.has_guess()).and_then(|fields| {
                let mesh = mesh::enriched(&mesh::enriched(&Steady::first_mesh(&context, settings.tolerance)));
                let space = Space::new(
                    &context.formulation,
                    mesh,
                    &Budget::new(settings.most_work, settings.memory, &|| false),
                )
                .ok()?;
                let function = (!space.is_linear()).then(|| space.project(fields))?;
                function.iter().all(|coefficient| coefficient.is_finite()).then(|| space.model(function))
            });
            Method::Steady(Steady::new(&context, settings.tolerance, starts.collect(), start).into())
        };
        Ok(Self { context, settings, state: State { method, work: 0.0, last_work: 0.0, fault: None } })
    }

    /// Before the first step, starts from the mesh of a similar problem on the same geometry, given by its
    /// [richer](Answer::richer) solution. That saves the coarse levels.
    ///
    /// A march keeps its own mesh. So do nonlinear equations, whose first guess is cheaper to find on a coarse one.
    pub fn take_mesh(&mut self, richer: &Cells) {
        let is_linear = self.context.formulation.parts.values().all(|part| part.equations.is_linear);
        if let (Method::Steady(steady), true) = (&mut self.state.method, is_linear) {
            steady.take_mesh(&self.context, richer);
        }
    }

    /// Goes on from the [state](Self::state) of a solver of the same problem.
    pub fn resume(problem: &'p Problem, settings: Settings, state: State) -> Result<Self, Error> {
        Ok(Self { context: Context::new(problem)?, settings, state })
    }

    /// What to save in order to [resume](Self::resume).
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Solves one level of refinement, or one slab of time. Says why if the solve has ended.
    ///
    /// `is_halted` is asked often, from any thread.
    pub fn step(&mut self, is_halted: &(dyn Fn() -> bool + Sync)) -> Option<Stop> {
        let Settings { tolerance, good_enough, usual_work, most_work, memory } = self.settings;
        let spent = self.state.work;
        let work_left = |error: f64| if error <= good_enough { usual_work } else { most_work } - spent;
        let best = self.best().map_or(f64::INFINITY, |best| best.estimate.worst());
        // A march that was judged affordable is worth finishing, since half of one is worth nothing.
        let limit = match self.state.method {
            Method::Steady(_) | Method::Modes(_) => work_left(best),
            Method::March(_) => work_left(best).max((2.0 * usual_work).min(most_work) - spent),
        };
        let budget = Budget::new(limit, memory, is_halted);
        let outcome = match &mut self.state.method {
            // A level takes at least as much work for each coefficient as the last, and half of one is worth nothing.
            Method::Steady(steady) if steady.growth(&self.context) * self.state.last_work > limit => Err(Failure::Work),
            Method::Modes(_) if self.state.last_work > limit => Err(Failure::Work),
            Method::Steady(steady) => steady.step(&self.context, tolerance, &budget),
            Method::Modes(modes) => modes.step(&self.context, tolerance, &budget),
            Method::March(march) => {
                march.step(&self.context, tolerance, &|error| work_left(error) - budget.spent(), &budget)
            }
        };
        if outcome != Err(Failure::Halted) {
            self.state.last_work = budget.spent();
            self.state.work += budget.spent();
        }
        outcome.unwrap_or_else(|failure| {
            Some(match failure {
                Failure::Halted => Stop::Halted,
                Failure::Work => Stop::Budget,
                Failure::Memory => Stop::Memory,
                Failure::Diverged => Stop::Stalled,
                Failure::NotFinite(what) => {
                    self.state.fault = Some(what);
                    Stop::Stalled
                }
            })
        })
    }

    /// Tightens the tolerance of a solve that has converged, so that it can be stepped on.
    pub(crate) fn aim_at(&mut self, tolerance: f64) {
        self.settings.tolerance = tolerance;
        if let Method::March(march) = &mut self.state.method {
            march.aim_at(&self.context, tolerance);
        }
    }

    pub(crate) fn context(&self) -> &Context<'p> {
        &self.context
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn formulation(&self) -> &Formulation<'p> {
        &self.context.formulation
    }

    /// Steps until the solve ends.
    pub fn run(&mut self) -> Stop {
        std::iter::repeat_with(|| self.step(&|| false)).flatten().next().expect("the steps do not run out")
    }

    /// The work so far.
    pub fn work(&self) -> f64 {
        self.state.work
    }

    /// The share of the time that the march in hand has covered. `None` unless the problem is marched.
    pub fn time_covered(&self) -> Option<f64> {
        if let Method::March(march) = &self.state.method { Some(march.progress(&self.context)) } else { None }
    }

    /// The best solution of the whole problem so far, without a copy and without the remarks that [`Self::answer`] adds.
    pub fn best(&self) -> Option<&Answer> {
        match &self.state.method {
            Method::Steady(steady) => steady.best.as_ref(),
            Method::March(march) => march.best.as_ref(),
            Method::Modes(modes) => modes.best.as_ref(),
        }
    }

    /// The best modes so far of an eigenvalue problem, in order. The [answer](Self::answer) is the first of them, with
    /// the largest errors of all.
    pub fn modes(&self) -> &[Mode] {
        if let Method::Modes(modes) = &self.state.method { &modes.modes } else { &[] }
    }

    /// The best answer so far. Before there is any, it has fields of zero and no measured error.
    pub fn answer(&self) -> Answer {
        let formulation = &self.context.formulation;
        let unfinished =
            || if let Method::March(march) = &self.state.method { Some(march.unfinished(&self.context)) } else { None };
        let mut answer = self.best().cloned().or_else(unfinished).unwrap_or_else(|| self.blank());
        if answer.model.cells().is_empty() {
            answer = Answer { estimate: answer.estimate, ..self.blank() };
        }
        let estimate = &mut answer.estimate;
        if estimate.worst() > crate::TRUSTED {
            estimate.doubts.extend(self.state.fault.clone().map(Doubt::NotFinite));
        }
        estimate.doubts.extend((!self.context.landmarks.is_complete).then_some(Doubt::Unsearchable));
        estimate.notes.extend(formulation.floating.iter().map(|&field| {
            let name = &formulation.problem.fields[field];
            format!(
                "only derivatives of {name} are given, so its level is arbitrary; a value in `points` fixes the level"
            )
        }));
        answer
    }

    fn blank(&self) -> Answer {
        let formulation = &self.context.formulation;
        let cells = mesh::coarsest(formulation, 1.0, formulation.problem.span(), 0).into_iter();
        let cells = Vec::from_iter(cells.map(|element| seamline_nets::Cell { degree: 0, ..element.cell }));
        let coefficients = vec![0.0; formulation.fields * cells.len()];
        let model = Cells::new(formulation.fields, cells, coefficients);
        let unknowns = formulation.problem.unknowns.iter().map(|own| Inferred::unfitted(own.start)).collect();
        Answer { richer: model.clone(), model, unknowns, estimate: Estimate::default() }
    }
}
