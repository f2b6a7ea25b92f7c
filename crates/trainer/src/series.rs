//! The method for more than three coordinates: a sparse series, from `seamline-series`. It runs in one process.

use std::borrow::Cow;
use std::time::Instant;

use seamline_geometry::Convex;
use seamline_model::{Model, Stop};
use seamline_pde_zoo::Problem;
use seamline_series::{Answer, Doubt, Settings, Solver, State};
use serde::{Deserialize, Serialize};

use crate::cells::{error_record, limits};
use crate::error::Error;
use crate::options::Options;
use crate::step::{Event, IsHalted, Time};

/// What the history and the progress call this method.
const PHASE: &str = "series";
/// Under a time limit, a step aims to take at most this share of the time that is left.
const TIME_SHARE: f64 = 0.8;
/// The terms of a step that is timed.
const BENCH_TERMS: usize = 500;

/// A solve by a series, under way.
pub(crate) struct Expansion<'a> {
    problem: &'a Problem,
    solver: Solver<'a>,
    stop: Option<Stop>,
}

/// Where an [`Expansion`] stands, as a checkpoint stores it. The default is the start.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ExpansionState<'a>(Cow<'a, State>);

impl<'a> Expansion<'a> {
    pub(crate) fn new(problem: &'a Problem, convex: &'a Convex, state: ExpansionState, options: &Options) -> Self {
        let seamline_cells::Settings { tolerance, good_enough, usual_work, most_work, memory } =
            limits(problem, options);
        let is_unlimited = options.time_limit.is_some();
        let settings =
            Settings { tolerance, good_enough, usual_work, most_work, is_unlimited, memory, seed: options.seed };
        Self { problem, solver: Solver::new(problem, convex, settings, state.0.into_owned()), stop: None }
    }

    pub(crate) fn state(&self) -> ExpansionState<'_> {
        ExpansionState(Cow::Borrowed(self.solver.state()))
    }

    /// Fits and measures one more series. If that is halted, the state stays as it was.
    pub(crate) fn step(&mut self, time: Time, is_halted: IsHalted) -> Result<Event, Error> {
        let work_left = |limit: f64| TIME_SHARE * (limit - time.seconds) * self.solver.work() / time.seconds;
        let error_before = self.error();
        self.stop = match self.solver.step(time.limit.map_or(f64::INFINITY, work_left), is_halted) {
            None => None,
            Some(seamline_series::Stop::Halted) => return Ok(Event::Prepared),
            Some(seamline_series::Stop::Converged) => Some(Stop::Converged),
            Some(seamline_series::Stop::Stalled) => Some(Stop::Stalled),
            Some(seamline_series::Stop::Budget) => Some(Stop::Budget),
            Some(seamline_series::Stop::Memory) => Some(Stop::Memory),
        };
        if let Some(Answer { series, estimate: Err(Doubt::NotFinite(what)), .. }) = self.best()
            && series.coefficients.iter().all(|&coefficient| coefficient == 0.0)
        {
            return Err(Error::NeverFinite(what.clone()));
        }
        let new_error = self.error().filter(|&error| Some(error) != error_before);
        let measurement = new_error.map(|error| Box::new(error_record(self.problem, PHASE, &[error], self.model())));
        Ok(Event::Stepped { phase: PHASE, loss: self.error().unwrap_or(f64::NAN), measurement })
    }

    /// Times steps on one number of terms, whatever the dimension is. Each includes its walks.
    /// It gives the median milliseconds of a step, and that number of terms.
    pub(crate) fn bench(mut self, steps: usize) -> (f64, usize) {
        self.solver.step(f64::INFINITY, &|| false);
        let mut parameters = 0;
        let mut paces = Vec::from_iter((0..steps.max(1)).map(|_| {
            let began = Instant::now();
            parameters = self.solver.rehearse(BENCH_TERMS);
            1e3 * began.elapsed().as_secs_f64()
        }));
        paces.sort_by(f64::total_cmp);
        (paces[paces.len() / 2], parameters)
    }

    pub(crate) fn halt(&mut self, reason: Stop) {
        self.stop = Some(reason);
    }

    pub(crate) fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// The best solution so far, with its error.
    pub(crate) fn best(&self) -> Option<&Answer> {
        self.solver.best()
    }

    pub(crate) fn model(&self) -> Model {
        Model::Series(self.solver.series())
    }

    /// The share that has been spent of the work which is allowed at the present error.
    pub(crate) fn fraction_done(&self) -> f64 {
        (self.solver.work() / self.solver.allowed_work()).min(1.0)
    }

    fn error(&self) -> Option<f64> {
        self.best().map(Answer::error).filter(|error| error.is_finite())
    }
}
