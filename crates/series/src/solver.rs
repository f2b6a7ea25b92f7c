//! The solver as a state that is stepped. A step fits a larger series, and measures its error.

use crate::model::Series;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_geometry::Convex;
use seamline_problem::Problem;
use seamline_sampling::Stratum;
use serde::{Deserialize, Serialize};

use crate::conditions::Conditions;
use crate::directions::turned;
use crate::estimate::{Doubt, Estimate, check_features, measure, norm, root_mean_square, sample};
use crate::fit::{Fitted, fit, work_for};
use crate::narrow::Suspects;
use crate::walks::Walks;
use crate::{Failure, IsHalted, terms};

/// The least and the usual factor by which a step raises the number of terms.
const GROWTH: [f64; 2] = [1.15, 1.6];
/// The most terms, whatever the memory.
const MOST_TERMS: usize = 30_000;
/// A step is a setback unless it leaves less than this share of the best error or misfit. So many in a row end the solve.
const PROGRESS: f64 = 0.95;
const MOST_SETBACKS: usize = 4;
/// The share of the usual work that goes into a series whose error cannot be measured.
const UNMEASURED_SHARE: f64 = 0.1;
/// The terms from which each trial of turned axes is due, its growth, and the share of the error that it must leave.
const TRIAL_TERMS: [usize; 3] = [600, 900, 2000];
const TRIAL_GROWTH: f64 = 1.3;
const TRIAL_GAIN: f64 = 0.6;
/// The work of a trial, over that of its last fit.
const TRIAL_WORK: f64 = 2.5;
/// A misfit below this share of the field is that of rounding.
const ROUNDING: f64 = 1e-14;

/// What to aim at, and what that may cost. Work is counted in operations, so that a run does not depend on the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The relative L2 error to reach.
    pub tolerance: f64,
    /// An error that is good enough to stop at once `usual_work` is spent.
    pub good_enough: f64,
    /// The work for a solve that has reached `good_enough`.
    pub usual_work: f64,
    /// The work for one that has not.
    pub most_work: f64,
    /// Whether to go on past those limits while the error is measured and falls.
    pub is_unlimited: bool,
    /// The bytes of memory that it may take.
    pub memory: f64,
    /// The seed of the points and the walks.
    pub seed: u64,
}

/// Why a solve has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The error is within the tolerance.
    Converged,
    /// More terms no longer help.
    Stalled,
    /// The work is spent.
    Budget,
    /// More terms would not fit in memory.
    Memory,
    /// The caller asked to stop. The state is as before that step, and can be stepped on.
    Halted,
}

/// A series, and what is known of its error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The solution.
    pub series: Series,
    /// Its error, or why that could not be measured.
    pub estimate: Result<Estimate, Doubt>,
    /// The root of the weighted sum of squares that the fit left. It has the units of the field.
    pub misfit: f64,
    /// How the fit changed each coefficient, scaled to a series whose root mean square is 1.
    change: Vec<f64>,
}

impl Answer {
    /// The measured error. It is infinite if there is none.
    pub fn error(&self) -> f64 {
        self.estimate.as_ref().map_or(f64::INFINITY, |estimate| estimate.error)
    }

    /// The series plus a likely error: its last change, scaled to the measured size.
    pub fn perturbed(&self) -> Option<Series> {
        let Estimate { error, scale, .. } = self.estimate.as_ref().ok()?;
        let factor = error * scale;
        let coefficients = self.series.coefficients.iter().zip(&self.change).map(|(own, change)| own + factor * change);
        Some(Series { coefficients: coefficients.collect(), ..self.series.clone() })
    }
}

/// All that a solve has done so far. With the problem and the settings, it decides all that follows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    latest: Option<Answer>,
    best: Option<Answer>,
    steps: u64,
    setbacks: usize,
    /// The trials of turned axes that have been due.
    trials: usize,
    work: f64,
}

impl State {
    /// Goes on from an answer, and keeps it if it is the best.
    fn take(&mut self, answer: Answer) {
        let improves = |margin: f64| {
            self.best.as_ref().is_none_or(|best| match (&best.estimate, &answer.estimate) {
                (Err(_), Err(_)) => answer.misfit <= margin * best.misfit,
                _ => answer.error() <= margin * best.error(),
            })
        };
        let is_progress = improves(PROGRESS);
        // The first change is the whole field, which says nothing of the error's shape. And a narrow feature that shows
        // only once the rest is resolved was missed by the earlier estimates too.
        if improves(1.0) || self.steps == 1 || matches!(answer.estimate, Err(Doubt::Narrow(_))) {
            self.best = Some(answer.clone());
        }
        self.setbacks = if is_progress { 0 } else { self.setbacks + 1 };
        self.latest = Some(answer);
    }
}

/// An [`Answer`] whose error is yet to be measured.
struct Fit {
    series: Series,
    change: Vec<f64>,
    misfit: f64,
    work: f64,
    /// Why it was given up, if it was.
    doubt: Option<Doubt>,
}

/// The [`Series::directions`].
type Directions = Vec<Vec<f64>>;

/// A solve that is under way.
pub struct Solver<'a> {
    conditions: Conditions<'a>,
    settings: Settings,
    state: State,
    /// By place; `None` where there are too many.
    suspects: [Option<Suspects>; 3],
    /// The walks of a linear problem, which serve for every series with these directions.
    walks: Option<(Directions, Result<Walks, Doubt>)>,
}

impl<'a> Solver<'a> {
    /// A solve of a problem on its `convex`, which goes on from `state`. The default state is the start.
    pub fn new(problem: &'a Problem, convex: &'a Convex, settings: Settings, state: State) -> Self {
        let conditions = Conditions::new(problem, convex);
        let volume = Stratum::volume(convex, problem.span());
        let suspects = conditions.each.each_ref().map(|condition| Suspects::of(&condition.residual, &volume));
        Self { conditions, settings, state, suspects, walks: None }
    }

    /// The state to go on from.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The best solution so far.
    pub fn best(&self) -> Option<&Answer> {
        self.state.best.as_ref()
    }

    /// The best series so far, which is zero at first.
    pub fn series(&self) -> Series {
        self.best().map_or_else(|| terms::first(self.conditions.families()), |best| best.series.clone())
    }

    /// The work so far.
    pub fn work(&self) -> f64 {
        self.state.work
    }

    /// The work that is allowed at the present error, without [`Settings::is_unlimited`].
    pub fn allowed_work(&self) -> f64 {
        match self.best().map(Answer::error) {
            Some(error) if error <= self.settings.good_enough => self.settings.usual_work,
            Some(f64::INFINITY) => UNMEASURED_SHARE * self.settings.usual_work,
            _ => self.settings.most_work,
        }
    }

    /// Fits and measures one more series, and says if the solve has ended. It tries to take no more than `most_work`.
    pub fn step(&mut self, most_work: f64, is_halted: IsHalted) -> Option<Stop> {
        let rng = &mut ChaCha8Rng::seed_from_u64(self.settings.seed);
        // The streams from 0 up are those of the walks.
        rng.set_stream(!self.state.steps);
        let is_trial_due =
            self.is_trial_due() && TRIAL_WORK * work_for(self.terms()) <= most_work.min(self.spare_work());
        let latest = self.state.latest.as_ref();
        let turned = latest.filter(|_| is_trial_due).and_then(|latest| turned(&self.conditions, &latest.series, rng));
        let is_trial = turned.is_some();
        let fitted = match (latest, turned) {
            (None, _) => self.fit_first(terms::first(self.conditions.families()), rng, is_halted),
            (Some(_), Some(turned)) => self.fit_up_to(turned, self.terms(), rng, is_halted),
            (Some(latest), None) => self.fit(
                terms::grown(&latest.series, self.next_count(latest, most_work), latest.misfit),
                rng,
                is_halted,
            ),
        };
        let Some((answer, work)) = fitted.and_then(|fitted| self.measure(fitted, is_halted)) else {
            return Some(Stop::Halted);
        };

        let state = &mut self.state;
        state.trials += usize::from(is_trial_due);
        state.work += work;
        if !is_trial || state.latest.as_ref().is_some_and(|latest| answer.error() < TRIAL_GAIN * latest.error()) {
            state.take(answer);
        }
        self.state.steps += 1;
        self.stop()
    }

    /// For timing: grows the latest series to `count` terms, fits it, measures it with fresh walks and forgets it. Gives
    /// the number of terms that it had, which is 0 before the first step.
    pub fn rehearse(&mut self, count: usize) -> usize {
        let Some(latest) = &self.state.latest else { return 0 };
        let series = terms::grown(&latest.series, count, latest.misfit);
        self.walks = None;
        let fitted = self.fit(series, &mut ChaCha8Rng::seed_from_u64(self.settings.seed), &|| false);
        fitted.and_then(|fitted| self.measure(fitted, &|| false)).map_or(0, |(answer, _)| answer.series.terms.len())
    }

    /// Whether to try a series along turned axes in place of the latest. Later trials only turn such axes further.
    fn is_trial_due(&self) -> bool {
        let Some((latest, &least)) = self.state.latest.as_ref().zip(TRIAL_TERMS.get(self.state.trials)) else {
            return false;
        };
        latest.estimate.is_ok()
            && self.terms() >= least
            && (self.state.trials == 0 || !latest.series.directions.is_empty())
    }

    fn stop(&self) -> Option<Stop> {
        let best = self.best().filter(|_| self.state.steps > 1)?;
        let aim = if best.estimate.is_ok() { ROUNDING } else { self.settings.tolerance };
        let is_exact = best.misfit <= aim * norm(&best.series.coefficients);
        let least = (GROWTH[0] * self.terms() as f64) as usize;
        match () {
            () if best.error() <= self.settings.tolerance => Some(Stop::Converged),
            () if is_exact || self.state.setbacks >= MOST_SETBACKS => Some(Stop::Stalled),
            () if least > self.most_terms() => Some(Stop::Memory),
            () if work_for(least) <= self.spare_work() => None,
            () if best.estimate.is_err() => Some(Stop::Stalled),
            () => Some(Stop::Budget),
        }
    }

    fn terms(&self) -> usize {
        self.state.latest.as_ref().map_or(0, |latest| latest.series.terms.len())
    }

    /// The normal equations are a triangle of numbers, which may take half of the memory.
    fn most_terms(&self) -> usize {
        MOST_TERMS.min((self.settings.memory / size_of::<f64>() as f64).sqrt() as usize)
    }

    fn spare_work(&self) -> f64 {
        let is_measured = self.best().is_some_and(|best| best.estimate.is_ok());
        if self.settings.is_unlimited && is_measured { f64::INFINITY } else { self.allowed_work() - self.state.work }
    }

    /// The number of terms in the next series: the usual growth, or as much of it as the work allows.
    fn next_count(&self, latest: &Answer, most_work: f64) -> usize {
        let [least, usual] = GROWTH.map(|growth| (growth * self.terms() as f64) as usize);
        // Where many terms can go, there is room enough for new ones.
        if self.state.setbacks == 0
            && GROWTH[1] * terms::significant(&latest.series, latest.misfit) as f64 <= self.terms() as f64
        {
            return self.terms();
        }
        let work = most_work.min(self.spare_work());
        (least..=usual.min(self.most_terms())).rev().find(|&count| work_for(count) <= work).unwrap_or(least)
    }

    /// Fits a series. `None` if it was halted.
    fn fit(&self, mut series: Series, rng: &mut ChaCha8Rng, is_halted: IsHalted) -> Option<Fit> {
        let before = series.coefficients.clone();
        let (Fitted { misfit, work }, doubt) = match fit(&self.conditions, &mut series, rng, is_halted) {
            Ok(fitted) => (fitted, None),
            Err(Failure::Halted) => return None,
            Err(Failure::Doubt(doubt)) => (Fitted { misfit: f64::MAX, work: work_for(before.len()) }, Some(doubt)),
        };
        let change = series.coefficients.iter().zip(before).map(|(after, before)| after - before).collect();
        Some(Fit { series, change, misfit, work, doubt })
    }

    /// The same for a series that is zero.
    fn fit_first(&self, mut series: Series, rng: &mut ChaCha8Rng, is_halted: IsHalted) -> Option<Fit> {
        if !self.conditions.is_linear() {
            // If this guess fails, so does the fit below, which reports it.
            let _ = fit(&self.conditions.harmonic(), &mut series, rng, is_halted);
        }
        self.fit(series, rng, is_halted)
    }

    /// Fits a series that is zero, and then larger ones up to `count` terms.
    fn fit_up_to(&self, series: Series, count: usize, rng: &mut ChaCha8Rng, is_halted: IsHalted) -> Option<Fit> {
        let mut last = self.fit_first(series, rng, is_halted)?;
        let mut aim = last.series.terms.len();
        while aim < count {
            aim = count.min((TRIAL_GROWTH * aim as f64) as usize);
            let next = self.fit(terms::grown(&last.series, aim, last.misfit), rng, is_halted)?;
            last = Fit { work: last.work + next.work, ..next };
        }
        Some(last)
    }

    /// Measures the error of a fit, and gives the work of both. `None` if it was halted.
    fn measure(&mut self, fit: Fit, is_halted: IsHalted) -> Option<(Answer, f64)> {
        let Fit { series, mut change, misfit, mut work, doubt } = fit;
        if let Some(doubt) = doubt {
            return Some((Answer { series, estimate: Err(doubt), misfit, change }, work));
        }
        let size =
            root_mean_square(&sample(&self.conditions, &Series { coefficients: change.clone(), ..series.clone() }));
        change.iter_mut().for_each(|own| *own /= size.max(f64::MIN_POSITIVE));

        let is_linear = self.conditions.is_linear();
        if !is_linear || self.walks.as_ref().is_none_or(|(directions, _)| *directions != series.directions) {
            let walks = unless_halted(Walks::new(&self.conditions, &series, self.settings.seed, is_halted))?;
            self.walks = Some((series.directions.clone(), walks));
        }
        let estimate =
            self.walks.as_ref()?.1.as_ref().map_err(|doubt| Failure::Doubt(doubt.clone())).and_then(|walks| {
                // A resumed solve walks again, and must count the same work as one that never stopped.
                work += walks.reading_work(&series) + if is_linear { 0.0 } else { walks.work };
                check_features(&self.conditions, &series, &self.suspects).map_err(Failure::Doubt)?;
                measure(&self.conditions, &series, walks, is_halted)
            });
        Some((Answer { series, estimate: unless_halted(estimate)?, misfit, change }, work))
    }
}

/// What came of some work, or `None` if it was halted.
fn unless_halted<T>(result: Result<T, Failure>) -> Option<Result<T, Doubt>> {
    match result {
        Ok(value) => Some(Ok(value)),
        Err(Failure::Doubt(doubt)) => Some(Err(doubt)),
        Err(Failure::Halted) => None,
    }
}
