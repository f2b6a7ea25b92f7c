//! The rounds of the search, and which candidate gets each.

use rand_chacha::ChaCha8Rng;
use seamline_collocation::Stream;
use seamline_engine::Gradients;
use seamline_model::{Networks, Stop};
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, TRIAL_ROUNDS};
use super::family::{Family, FamilyLevels};
use super::rescaling::{Rescaling, Restart};
use super::stopping::{Allowance, Milestone};
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::measure::measure;
use crate::optimizers::{GaussNewton, Stepper};
use crate::outcome::{Outcome, SearchEffort};
use crate::step::{Event, Measurement, Time};

/// The Gauss-Newton steps on one set of points.
const STEPS_A_ROUND: usize = 10;

/// The search on one slab, under way.
pub(crate) struct Search<'a> {
    discretisation: Discretisation<'a>,
    allowance: Allowance,
    /// The state changes only when a round ends.
    state: SearchState,
    rng: ChaCha8Rng,
    round: Option<Round>,
    fraction_done: f64,
    outcome: Option<Outcome>,
}

/// All that the search carries from one round to the next, as a checkpoint stores it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SearchState {
    #[serde(alias = "outlook")]
    rescaling: Rescaling,
    #[serde(alias = "contenders")]
    candidates: Vec<Candidate>,
    /// A copy of a candidate after the round that gave the least misfit so far.
    best: Candidate,
    /// The work and the least misfit after each round.
    course: Vec<Milestone>,
    /// How many words the random generator has given.
    draws: u64,
}

/// A round that is under way.
struct Round {
    candidate: usize,
    optimizer: GaussNewton,
    steps: usize,
    /// Whether the optimizer has found no further step to take.
    has_stopped: bool,
}

/// The model and the loss that the search starts with.
pub(crate) fn first_round(discretisation: &Discretisation) -> Result<(Networks, Loss), Error> {
    let mut first = Candidate::untrained(discretisation, Family::Deep, &mut discretisation.rng(Stream::Points))?;
    let (loss, model) = first.loss_and_model(discretisation)?;
    Ok((model.clone(), loss.clone()))
}

/// A search whose candidates are being made. Each draws and scores many points, so they are made one at a time.
pub(crate) struct SearchSetUp<'a> {
    discretisation: Discretisation<'a>,
    allowance: Allowance,
    rng: ChaCha8Rng,
    /// The families that have no candidate yet.
    families: std::vec::IntoIter<Family>,
    warm_start: Option<Networks>,
    candidates: Vec<Candidate>,
}

impl<'a> SearchSetUp<'a> {
    /// A search among untrained networks of each family, and any model that has learnt something already.
    pub(crate) fn new(discretisation: Discretisation<'a>, allowance: Allowance, warm_start: Option<Networks>) -> Self {
        Self {
            rng: discretisation.rng(Stream::Points),
            families: Family::candidates(discretisation.problem()).into_iter(),
            discretisation,
            allowance,
            warm_start,
            candidates: Vec::new(),
        }
    }

    /// Makes the next candidate. Once all have been made, it gives the search instead.
    pub(crate) fn step(&mut self) -> Result<Option<Search<'a>>, Error> {
        let Self { discretisation, rng, candidates, .. } = self;
        if let Some(family) = self.families.next() {
            candidates.push(Candidate::untrained(discretisation, family, rng)?);
            return Ok(None);
        }
        if let Some(model) = self.warm_start.take() {
            let family = FamilyLevels::of(discretisation, &model);
            candidates.insert(0, Candidate::new(discretisation, model, family, rng)?);
            return Ok(None);
        }
        let state = SearchState {
            rescaling: Rescaling::new(discretisation),
            best: candidates[0].unscored(),
            candidates: std::mem::take(candidates),
            course: Vec::new(),
            draws: rng.get_word_pos() as u64,
        };
        Ok(Some(Search::with_state(discretisation.clone(), self.allowance, state)))
    }
}

impl<'a> Search<'a> {
    /// A search that goes on from a checkpoint.
    pub(crate) fn restore(
        discretisation: &Discretisation<'a>,
        allowance: Allowance,
        state: SearchState,
    ) -> Result<Self, Error> {
        Ok(Self::with_state(state.rescaling.apply(discretisation)?, allowance, state))
    }

    fn with_state(discretisation: Discretisation<'a>, allowance: Allowance, state: SearchState) -> Self {
        let mut rng = discretisation.rng(Stream::Points);
        rng.set_word_pos(state.draws.into());
        Self { discretisation, allowance, state, rng, round: None, fraction_done: 0.0, outcome: None }
    }

    /// The state at the start of the round in hand.
    pub(crate) fn state(&self) -> &SearchState {
        &self.state
    }

    /// The steps of the round in hand, which a search that is restored from the state takes again.
    pub(crate) fn unsaved_steps(&self) -> usize {
        self.round.as_ref().map_or(0, |round| round.steps)
    }

    /// The best model of the rounds that have ended.
    pub(crate) fn model(&self) -> Networks {
        self.state.best.model.clone()
    }

    pub(crate) fn fraction_done(&self) -> f64 {
        self.fraction_done
    }

    /// The result, once the search has ended.
    pub(crate) fn take_outcome(&mut self) -> Option<Outcome> {
        self.outcome.take()
    }

    /// Does the next thing: begins a round, takes a step or ends the round.
    pub(crate) fn step(&mut self, time: Time) -> Result<Event, Error> {
        let Some(round) = self.round.as_mut() else {
            self.begin_round()?;
            return Ok(Event::Prepared);
        };
        if round.steps < STEPS_A_ROUND && !round.has_stopped {
            round.has_stopped = round.optimizer.step()?.is_some();
            if round.has_stopped {
                return Ok(Event::Prepared);
            }
            round.steps += 1;
            return Ok(Event::Stepped {
                phase: round.optimizer.name(),
                loss: round.optimizer.loss(),
                measurement: None,
            });
        }
        let latest = round.candidate;
        let measurement = self.end_round()?;
        self.rescale_if_needed(latest)?;
        self.state.draws = self.rng.get_word_pos() as u64;
        self.fraction_done = self.allowance.fraction_spent(self.work(), time);
        self.end_if_due(self.allowance.stop(&self.state.course, time, self.discretisation.slab.is_last()), None);
        Ok(measurement.into())
    }

    /// Ends the search now. The steps of the round in hand count, and the model is not grown.
    pub(crate) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        self.allowance.budget = 0.0;
        let measurement = if self.unsaved_steps() > 0 { self.end_round()? } else { None };
        self.end(reason, None, false);
        Ok(measurement)
    }

    /// The misfit of the best model.
    pub(crate) fn misfit(&self) -> f64 {
        self.state.best.misfit
    }

    /// The operations of the rounds that have ended.
    pub(crate) fn work(&self) -> f64 {
        self.state.course.last().map_or(0.0, |milestone| milestone.work)
    }

    fn begin_round(&mut self) -> Result<(), Error> {
        let candidates = &mut self.state.candidates;
        if let Some(candidate) = next_candidate(candidates) {
            let optimizer = candidates[candidate].optimizer(&self.discretisation)?;
            self.round = Some(Round { candidate, optimizer, steps: 0, has_stopped: false });
        } else {
            let (loss, model) = candidates[0].loss_and_model(&self.discretisation)?;
            let overflow = loss.trace_overflow(self.discretisation.problem(), model);
            self.end_if_due(Some(Stop::NotFinite), Some(overflow));
        }
        Ok(())
    }

    /// Scores the round's model on fresh points, and measures it for the history if it is the best so far.
    fn end_round(&mut self) -> Result<Option<Measurement>, Error> {
        let Some(Round { candidate, optimizer, .. }) = self.round.take() else { return Ok(None) };
        let work_before = self.work();
        let work_left = self.allowance.budget - work_before;
        let candidate = &mut self.state.candidates[candidate];
        let work = work_before + candidate.end_round(&self.discretisation, &optimizer, work_left, &mut self.rng)?;
        let mut measurement = None;
        if candidate.misfit < self.state.best.misfit {
            self.state.best = candidate.without_loss();
            let (loss, model) = candidate.loss_and_model(&self.discretisation)?;
            let mut engine = self.discretisation.engine(loss, Gradients::PerTerm)?;
            measurement = measure(&self.discretisation, engine.as_mut(), loss, model, &optimizer)?;
        }
        self.state.course.push(Milestone { work, misfit: self.state.best.misfit });
        Ok(measurement)
    }

    fn rescale_if_needed(&mut self, latest: usize) -> Result<(), Error> {
        let work = self.work();
        let SearchState { rescaling, candidates, best, course, .. } = &mut self.state;
        if let Some(restart) = rescaling.revise(&self.discretisation, &mut candidates[latest], best, &mut self.rng)? {
            Restart { discretisation: self.discretisation, candidates: *candidates } = restart;
            // Misfits in the old units say nothing of those in the new.
            *best = best.unscored();
            *course = vec![Milestone { work, misfit: best.misfit }];
        }
        Ok(())
    }

    /// Ends the search if there is a reason to stop, or to give the slab up.
    fn end_if_due(&mut self, stop: Option<Stop>, overflow: Option<String>) {
        let most_rounds = self.state.candidates.iter().map(|candidate| candidate.rounds).max().unwrap_or(0);
        let has_given_up = self.allowance.gives_up(self.state.best.misfit, most_rounds, stop);
        if has_given_up || stop.is_some() {
            self.end(stop.unwrap_or(Stop::Stalled), overflow, has_given_up);
        }
    }

    fn end(&mut self, stop: Stop, overflow: Option<String>, has_given_up: bool) {
        let Candidate { misfit, rounds, .. } = self.state.best;
        let effort = SearchEffort { misfit, rounds, work: self.work(), has_given_up };
        self.outcome = Some(Outcome { model: self.model(), stop, overflow, work: effort.work, effort: Some(effort) });
    }
}

/// The candidate that gets the next round, or `None` if every loss has stopped being finite.
///
/// The leader gets most of the work, and each other a share that shrinks with its distance, but not to nothing: a
/// network can stay far behind for many rounds and then find the solution.
fn next_candidate(candidates: &[Candidate]) -> Option<usize> {
    let least = candidates.iter().map(|candidate| candidate.misfit).fold(f64::INFINITY, f64::min);
    let weighted_work = |candidate: &Candidate| match candidate.rounds {
        rounds @ ..TRIAL_ROUNDS => rounds as f64,
        _ if candidate.misfit == least => candidate.work,
        _ => candidate.work * (4.0 * (candidate.misfit / least).sqrt()).min(16.0),
    };
    let finite = (0..candidates.len()).filter(|&index| candidates[index].is_finite());
    finite.min_by(|&a, &b| weighted_work(&candidates[a]).total_cmp(&weighted_work(&candidates[b])))
}
