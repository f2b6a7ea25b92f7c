//! The method of trained networks: it marches through time, slab after slab. A steady problem, or one whose times are
//! tied together, is a single slab.

mod plan;
mod training;

use std::borrow::Cow;

use seamline_collocation::Slab;
use seamline_model::{Networks, Stop};
use seamline_pde_zoo::Problem;
use seamline_quasi_newton::State;
use serde::{Deserialize, Serialize};

use self::plan::SlabPlan;
use self::training::{Training, TrainingState};
use crate::auto::{Allowance, Search, SearchSetUp};
use crate::deviations::Deviations;
use crate::discretisation::{Discretisation, FEW_SUBDOMAINS};
use crate::error::Error;
use crate::machine::Machine;
use crate::optimizers::steps_of;
use crate::outcome::Outcome;
use crate::phases::Phases;
use crate::step::{Event, Measurement, Time};
use crate::warm::WarmStart;

/// Networks in training.
pub(crate) struct March<'a> {
    /// The discretisation of the slab in hand or, until that has been set up, of the slab before or the whole time.
    discretisation: Discretisation<'a>,
    warm_start: WarmStart,
    plan: SlabPlan,
    kept: KeptSlabs,
    /// `None` until the slab in hand has been set up.
    training: Option<Training<'a>>,
    /// The search that will become the training of the slab in hand. A checkpoint leaves it out.
    search_set_up: Option<SearchSetUp<'a>>,
    has_ended: bool,
}

/// The slabs before the one in hand.
#[derive(Clone, Default, Serialize, Deserialize)]
struct KeptSlabs {
    #[serde(alias = "done")]
    model: Option<Networks>,
    deviations: Deviations,
    /// The worst way in which one of them ended.
    stop: Option<Stop>,
    /// Sentences on where the loss stopped being finite.
    #[serde(default)]
    overflows: Vec<String>,
    /// The operations that training them took.
    #[serde(default)]
    work: f64,
}

/// Where a [`March`] stands, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct MarchState<'a> {
    warm_start: Cow<'a, WarmStart>,
    plan: Cow<'a, SlabPlan>,
    kept: Cow<'a, KeptSlabs>,
    training: Option<TrainingState<'a>>,
}

impl<'a> MarchState<'a> {
    /// The state of the optimizer, whose arrays serde leaves out.
    pub(crate) fn optimizer(&mut self) -> Option<&mut State<'a>> {
        match &mut self.training {
            Some(TrainingState::Phases(phases)) => phases.optimizer.as_mut(),
            _ => None,
        }
    }
}

impl<'a> March<'a> {
    pub(crate) fn new(problem: &'a Problem, warm_start: WarmStart, seed: u64, machine: Machine) -> Result<Self, Error> {
        let mut discretisation = Discretisation::new(problem, warm_start.unknowns(problem), seed, machine)?;
        if problem.training.phases.is_none() {
            discretisation = discretisation.with_corners()?;
        }
        let plan = SlabPlan::new(&discretisation);
        Ok(Self {
            discretisation,
            warm_start,
            plan,
            kept: KeptSlabs::default(),
            training: None,
            search_set_up: None,
            has_ended: false,
        })
    }

    /// A march that goes on from a checkpoint.
    pub(crate) fn restore(
        problem: &'a Problem,
        state: MarchState,
        seed: u64,
        machine: Machine,
        time: Time,
    ) -> Result<Self, Error> {
        let mut march = Self::new(problem, state.warm_start.into_owned(), seed, machine)?;
        march.plan = state.plan.into_owned();
        march.kept = state.kept.into_owned();
        if let Some(training) = state.training {
            march.restore_training(training, time)?;
        }
        Ok(march)
    }

    /// The state for a checkpoint. Collective.
    pub(crate) fn state(&self) -> MarchState<'_> {
        MarchState {
            warm_start: Cow::Borrowed(&self.warm_start),
            plan: Cow::Borrowed(&self.plan),
            kept: Cow::Borrowed(&self.kept),
            training: self.training.as_ref().map(Training::state),
        }
    }

    /// The latest steps that are not in the [state](Self::state).
    pub(crate) fn unsaved_steps(&self) -> usize {
        self.search().map_or(0, Search::unsaved_steps)
    }

    /// Does the next thing: sets up a slab, or goes on with its training.
    pub(crate) fn step(&mut self, time: Time) -> Result<Event, Error> {
        let Some(training) = &mut self.training else {
            self.set_up_slab(time)?;
            return Ok(Event::Prepared);
        };
        let event = training.step(time)?;
        if let Some(outcome) = training.take_outcome() {
            self.training = None;
            self.end_slab(outcome, time)?;
        }
        Ok(event)
    }

    /// Ends training now. The model still covers all time: what is left of it gets one slab that is not trained.
    pub(crate) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        let mut measurement = None;
        let mut rest = self.plan.span.zip(self.problem().span()).map(|([first, _], [_, end])| [first, end]);
        if let Some(mut training) = self.training.take() {
            measurement = training.halt(reason)?;
            self.keep(training.take_outcome().expect("training has been halted"));
            rest = rest.zip(self.plan.span).map(|([_, end], [_, last])| [last, end]);
        }
        if !self.has_ended {
            self.plan.span = rest;
            self.keep(Outcome { model: self.initial_model(), stop: reason, overflow: None, work: 0.0, effort: None });
        }
        Ok(measurement)
    }

    /// Why training ended, once it has.
    pub(crate) fn stop(&self) -> Option<Stop> {
        self.kept.stop.filter(|_| self.has_ended)
    }

    /// The slabs so far, and the present model of the slab in hand. Collective.
    pub(crate) fn model(&self) -> Networks {
        match self.kept.model.clone() {
            Some(whole) if self.has_ended => whole,
            earlier => {
                self.joined(earlier, self.training.as_ref().map_or_else(|| self.initial_model(), Training::model))
            }
        }
    }

    /// Sentences for the verdict on what went wrong in training.
    pub(crate) fn notes(&self) -> &[String] {
        &self.kept.overflows
    }

    /// The operations that training took, over the slabs that have ended.
    pub(crate) fn work(&self) -> f64 {
        self.kept.work
    }

    /// The operations of the search so far, with those of the slab in hand and of slabs that were given up.
    pub(crate) fn all_work(&self) -> f64 {
        // The search counts those of a few subdomains only.
        let factor = (self.problem().subdomains.len() as f64 / FEW_SUBDOMAINS as f64).max(1.0);
        factor * (self.plan.work.max(self.kept.work) + self.search().map_or(0.0, Search::work))
    }

    /// The least misfit of the search on the slab in hand, if that slab reaches the end of the time.
    pub(crate) fn last_misfit(&self) -> Option<f64> {
        self.search().filter(|_| self.discretisation.slab.is_last()).map(Search::misfit)
    }

    /// The steps of all phases in all slabs, where the problem names phases.
    pub(crate) fn planned_steps(&self) -> Option<usize> {
        let problem = self.problem();
        let slabs = problem.time.as_ref().and_then(|time| time.slabs).unwrap_or(1);
        let each_slab = problem.training.phases.as_ref()?.iter().map(steps_of).fold(0, usize::saturating_add);
        Some(each_slab.saturating_mul(slabs))
    }

    /// Roughly how much of the work is done, from 0 to 1.
    pub(crate) fn fraction_done(&self) -> f64 {
        let of_slab = self.search().map_or(0.0, Search::fraction_done);
        match self.plan.span.zip(self.problem().span()) {
            Some(([first, last], [start, end])) => (first - start + of_slab * (last - first)) / (end - start),
            None => of_slab,
        }
    }

    fn problem(&self) -> &'a Problem {
        self.discretisation.problem()
    }

    fn search(&self) -> Option<&Search<'_>> {
        self.training.as_ref()?.as_search()
    }

    fn slab_in_hand(&self) -> Slab<'a> {
        Slab {
            problem: self.problem(),
            span: self.plan.span,
            past: self.kept.model.as_ref().map(|model| model.slab(model.slabs() - 1, Vec::new())),
            sizes: self.kept.deviations.sizes(),
            unknowns: self.warm_start.unknowns(self.problem()),
        }
    }

    /// The model of the slab in hand before any training.
    fn initial_model(&self) -> Networks {
        self.warm_start.model(&self.slab_in_hand()).unwrap_or_else(|| self.discretisation.configured_model())
    }

    /// Does the next piece of setting up the training of the slab in hand.
    fn set_up_slab(&mut self, time: Time) -> Result<(), Error> {
        if self.discretisation.slab.span != self.plan.span {
            self.discretisation = self.discretisation.on(self.slab_in_hand())?;
        } else if let Some(phases) = &self.problem().training.phases {
            let phases = Phases::new(self.discretisation.clone(), phases, self.initial_model())?;
            if self.kept.model.is_none() {
                phases.check_later_phases()?;
            }
            self.training = Some(Training::Phases(Box::new(phases)));
        } else if let Some(set_up) = &mut self.search_set_up {
            self.training = set_up.step()?.map(|search| Training::Search(Box::new(search)));
            self.search_set_up.take_if(|_| self.training.is_some());
        } else {
            let warm_start = self.warm_start.model(&self.discretisation.slab);
            self.search_set_up = Some(SearchSetUp::new(self.discretisation.clone(), self.allowance(time), warm_start));
        }
        Ok(())
    }

    /// Sets up the training of the slab in hand where a checkpoint left it.
    fn restore_training(&mut self, saved: TrainingState, time: Time) -> Result<(), Error> {
        if self.discretisation.slab.span != self.plan.span {
            self.discretisation = self.discretisation.on(self.slab_in_hand())?;
        }
        self.training = Some(match (saved, &self.problem().training.phases) {
            (TrainingState::Phases(state), Some(phases)) => {
                let mut phases = Phases::new(self.discretisation.clone(), phases, self.initial_model())?;
                phases.restore(state)?;
                Training::Phases(Box::new(phases))
            }
            (TrainingState::Search(state), None) => Training::Search(Box::new(Search::restore(
                &self.discretisation,
                self.allowance(time),
                state.into_owned(),
            )?)),
            _ => return Err(Error::Checkpoint("it is not of the problem's kind of training".to_owned())),
        });
        Ok(())
    }

    fn allowance(&self, time: Time) -> Allowance {
        self.plan.allowance(self.problem(), self.kept.model.as_ref().map_or(0, Networks::slabs), time)
    }

    /// Keeps a slab and plans the next, or plans another try of a slab that was given up.
    fn end_slab(&mut self, outcome: Outcome, time: Time) -> Result<(), Error> {
        let Outcome { stop, effort, .. } = outcome;
        if let Some(effort) = effort.filter(|effort| effort.has_given_up) {
            self.plan.retry(self.problem(), effort);
        } else if self.discretisation.slab.is_last() {
            self.keep(outcome);
        } else {
            self.kept.deviations.update(&self.discretisation, &outcome.model)?;
            self.keep(outcome);
            self.plan.advance(self.problem(), stop, effort, time);
        }
        Ok(())
    }

    /// Adds the slab in hand to those before.
    fn keep(&mut self, Outcome { model, stop, overflow, work, .. }: Outcome) {
        let earlier = self.kept.model.take();
        self.kept.model = Some(self.joined(earlier, model));
        self.kept.stop = self.kept.stop.max(Some(stop));
        self.kept.overflows.extend(overflow);
        self.kept.work += work;
        self.has_ended = self.plan.span.map(|[_, last]| last) == self.problem().span().map(|[_, end]| end);
    }

    /// The model of the earlier slabs, followed by that of the slab in hand.
    fn joined(&self, earlier: Option<Networks>, latest: Networks) -> Networks {
        let Some((mut whole, [first, _])) = earlier.zip(self.plan.span) else { return latest };
        whole.push_slab(first, latest);
        whole
    }
}
