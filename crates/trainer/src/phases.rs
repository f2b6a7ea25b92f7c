//! Training on one slab by the phases that a problem names, each one optimizer on the same fixed points.

use seamline_engine::{Engine, Gradients};
use seamline_model::{Networks, Stop};
use seamline_pde_zoo::{Optimizer, Phase};
use seamline_quasi_newton::State;
use serde::{Deserialize, Serialize};

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::measure::measure;
use crate::optimizers::{Stepper, stepper, steps_of};
use crate::outcome::Outcome;
use crate::step::{Event, Measurement};

/// About how many records a phase leaves in the history.
const RECORDS: usize = 200;

/// The operations that a step is assumed to take, where the engine does not count them.
const UNCOUNTED_STEP: f64 = 1e8;

/// The phases of one slab, under way.
pub(crate) struct Phases<'a> {
    discretisation: Discretisation<'a>,
    phases: &'a [Phase],
    loss: Loss,
    /// The model at the last record, which is what is kept if the loss stops being finite.
    recorded: Networks,
    /// The index of the phase in hand.
    phase: usize,
    /// The steps taken in that phase.
    steps: usize,
    is_record_due: bool,
    /// The operations of all steps so far, less the count of the active optimizer.
    work_before: f64,
    /// `None` until the phase in hand has been set up.
    active: Option<ActivePhase>,
    stop: Option<Stop>,
    overflow: Option<String>,
}

struct ActivePhase {
    stepper: Box<dyn Stepper>,
    /// An engine in `f64` that gives each term's gradient, for the records.
    monitor: Box<dyn Engine<f64>>,
}

/// Where [`Phases`] stand between two steps, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct PhasesState<'a> {
    phase: usize,
    steps: usize,
    #[serde(default)]
    is_record_due: bool,
    #[serde(default)]
    work: f64,
    parameters: Vec<f64>,
    /// The parameters at the last record.
    recorded: Vec<f64>,
    /// The optimizer's state, or `None` before the phase has begun. Its arrays may be a large part of memory, so they
    /// are not serialised here: the checkpoint writes them without a copy.
    #[serde(rename = "state", with = "without_arrays")]
    pub(crate) optimizer: Option<State<'a>>,
}

impl<'a> Phases<'a> {
    /// Draws the points for training `model`.
    pub(crate) fn new(discretisation: Discretisation<'a>, phases: &'a [Phase], model: Networks) -> Result<Self, Error> {
        Ok(Self {
            loss: discretisation.loss(&discretisation.configured_sites()?, &model),
            discretisation,
            phases,
            recorded: model,
            phase: 0,
            steps: 0,
            is_record_due: false,
            work_before: 0.0,
            active: None,
            stop: None,
            overflow: None,
        })
    }

    /// Refuses a later phase that cannot run, as for want of memory, before the earlier ones take their time.
    pub(crate) fn check_later_phases(&self) -> Result<(), Error> {
        let check = |phase| stepper(&self.discretisation, phase, &self.loss, &self.recorded).map(drop);
        self.phases[1..].iter().try_for_each(check)
    }

    /// Moves new phases to where a checkpoint left them.
    pub(crate) fn restore(&mut self, state: PhasesState) -> Result<(), Error> {
        let count = self.recorded.parameters.len();
        if state.parameters.len() != count || state.recorded.len() != count || state.phase >= self.phases.len() {
            return Err(Error::Checkpoint("its parameters are not those of the problem's networks".to_owned()));
        }
        self.phase = state.phase;
        self.steps = state.steps;
        self.is_record_due = state.is_record_due;
        self.recorded.parameters = state.recorded;
        if let Some(optimizer) = &state.optimizer {
            let mut active = self.set_up_phase()?;
            active.stepper.restore(&state.parameters, optimizer)?;
            self.active = Some(active);
        }
        self.work_before = state.work - self.work_of_optimizer();
        Ok(())
    }

    /// The state for a checkpoint. Collective.
    pub(crate) fn state(&self) -> PhasesState<'_> {
        PhasesState {
            phase: self.phase,
            steps: self.steps,
            is_record_due: self.is_record_due,
            work: self.work(),
            parameters: self.model().parameters,
            recorded: self.recorded.parameters.clone(),
            optimizer: self.active.as_ref().map(|active| active.stepper.state()),
        }
    }

    /// The model after the latest step. Collective.
    pub(crate) fn model(&self) -> Networks {
        match &self.active {
            Some(active) => Networks { parameters: active.stepper.parameters(), ..self.recorded.clone() },
            None => self.recorded.clone(),
        }
    }

    /// Does the next thing: sets up a phase, takes a step or makes a record.
    pub(crate) fn step(&mut self) -> Result<Event, Error> {
        let phase = &self.phases[self.phase];
        let last_step = steps_of(phase);
        let Some(ActivePhase { stepper, .. }) = &mut self.active else {
            self.active = Some(self.set_up_phase()?);
            return Ok(Event::Prepared);
        };
        if self.steps >= last_step {
            return Ok(self.end_phase(Stop::Steps)?.into());
        }
        if self.is_record_due {
            return Ok(self.record()?.into());
        }
        if let Some(stop) = stepper.step()? {
            return Ok(self.end_phase(stop)?.into());
        }
        self.steps += 1;
        self.is_record_due = self.steps.is_multiple_of(record_interval(phase));
        Ok(Event::Stepped { phase: stepper.name(), loss: stepper.loss(), measurement: None })
    }

    /// Ends training now, with a last record.
    pub(crate) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        let measurement = self.record()?;
        self.stop.get_or_insert(reason);
        Ok(measurement)
    }

    /// The result, once training has ended.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        Some(Outcome {
            stop: self.stop?,
            model: self.recorded.clone(),
            overflow: self.overflow.clone(),
            work: self.work(),
            effort: None,
        })
    }

    /// The operations of all steps so far. Collective.
    fn work(&self) -> f64 {
        self.work_before + self.work_of_optimizer()
    }

    fn work_of_optimizer(&self) -> f64 {
        let uncounted = UNCOUNTED_STEP * self.steps as f64;
        self.active.as_ref().map_or(0.0, |active| active.stepper.operations().unwrap_or(uncounted))
    }

    fn set_up_phase(&self) -> Result<ActivePhase, Error> {
        Ok(ActivePhase {
            stepper: stepper(&self.discretisation, &self.phases[self.phase], &self.loss, &self.recorded)?,
            monitor: self.discretisation.engine(&self.loss, Gradients::PerTerm)?,
        })
    }

    /// Makes the last record of the phase in hand, and goes on to the next phase if there is one.
    fn end_phase(&mut self, stop: Stop) -> Result<Option<Measurement>, Error> {
        if stop == Stop::NotFinite {
            self.stop_at_overflow(&self.model());
            return Ok(None);
        }
        let measurement = self.record()?;
        self.work_before = self.work();
        self.active = None;
        self.steps = 0;
        self.phase += 1;
        if self.phase == self.phases.len() {
            self.stop.get_or_insert(stop);
        }
        Ok(measurement)
    }

    /// Measures the latest model and keeps it. If its loss is not finite, training ends with the model before.
    fn record(&mut self) -> Result<Option<Measurement>, Error> {
        let model = self.model();
        let Some(ActivePhase { stepper, monitor }) = &mut self.active else { return Ok(None) };
        let measurement = measure(&self.discretisation, monitor.as_mut(), &self.loss, &model, stepper.as_ref())?;
        match measurement {
            Some(_) => self.recorded = model,
            None => self.stop_at_overflow(&model),
        }
        self.is_record_due = false;
        Ok(measurement)
    }

    fn stop_at_overflow(&mut self, model: &Networks) {
        self.overflow = Some(self.loss.trace_overflow(self.discretisation.problem(), model));
        self.stop = Some(Stop::NotFinite);
    }
}

/// The steps between two records of a phase. A record costs about as much as a few steps of Adam.
fn record_interval(phase: &Phase) -> usize {
    let least = if matches!(phase.optimizer, Optimizer::Adam(_)) { 100 } else { 5 };
    (steps_of(phase) / RECORDS).max(least)
}

/// Serialises an optimizer's name and scalars.
mod without_arrays {
    use seamline_quasi_newton::State;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(state: &Option<State>, serializer: S) -> Result<S::Ok, S::Error> {
        state.as_ref().map(|state| (&state.optimizer, &state.scalars)).serialize(serializer)
    }

    pub(super) fn deserialize<'de, 'a, D: Deserializer<'de>>(from: D) -> Result<Option<State<'a>>, D::Error> {
        let saved: Option<_> = Deserialize::deserialize(from)?;
        Ok(saved.map(|(optimizer, scalars)| State { optimizer, scalars, arrays: Default::default() }))
    }
}
