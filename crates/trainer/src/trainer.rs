//! The state that every phase shares, and the one loop that steps them all.

use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_engine::{Engine, Gradients, Real};
use seamline_nets::{Frame, Network};
use seamline_pde_zoo::{Coupling, Problem, Scaling, Weights};
use seamline_surgery::{Method, Surgeon};

use crate::corners::Corners;
use crate::loss::{self, Loss, Role, Site};
use crate::phases::Stepper;
use crate::scales::Scales;
use crate::score::{Oracle, Target};
use crate::stage::Stage;
use crate::{
    Conflict, Error, FieldScale, History, Model, Observer, Options, Progress, Record, Scores, Solution, Stop, Summary,
    Verdict,
};

/// The points on which each record scores a subdomain.
const TARGET_POINTS: usize = 1000;

/// Independent streams of one seed, so that changing the points leaves the initial parameters as they were.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Parameters = 1,
    Points,
    Batches,
    Verdict,
}

pub(crate) struct Trainer<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) options: Options,
    pub(crate) stage: Stage<'a>,
    pub(crate) scales: Scales,
    /// The share of their weight that the observations have; less than one once they are found to be noisy.
    pub(crate) data_share: f64,
    pub(crate) corners: Corners,
    /// The steps of all phases together, where that is known.
    pub(crate) planned_steps: Option<usize>,
    observer: &'a mut dyn Observer,
    started: Instant,
    steps: usize,
    /// The name of the latest phase, its steps so far and their seconds.
    pace: (&'static str, usize, f64),
    history: History,
    /// `None` where nothing is scored.
    oracle: Option<Oracle<'a>>,
    targets: Vec<Target>,
}

impl<'a> Trainer<'a> {
    pub(crate) fn new(problem: &'a Problem, options: &Options, observer: &'a mut dyn Observer) -> Result<Self, Error> {
        crate::configured::check_size(problem)?;
        let (started, stage) = (Instant::now(), Stage::whole(problem));
        let scales = Scales::estimate(&stage)?;
        Ok(Self {
            problem,
            options: *options,
            corners: Corners::find(problem, &scales),
            stage,
            scales,
            data_share: 1.0,
            planned_steps: None,
            observer,
            started,
            steps: 0,
            pace: ("", 0, 0.0),
            history: History::default(),
            oracle: None,
            targets: Vec::new(),
        })
    }

    /// Scores what follows. That is no part of solving, so the clock does not count the time to prepare a reference.
    pub(crate) fn start_scoring(&mut self) -> Result<(), Error> {
        let began = Instant::now();
        let oracle = self.oracle.insert(Oracle::new(self.problem)?);
        self.targets = Target::each(oracle, self.stage.span, TARGET_POINTS)?;
        self.started += began.elapsed();
        Ok(())
    }

    /// Goes on to another slab, or to other starts for the unknowns.
    pub(crate) fn enter(&mut self, stage: Stage<'a>) -> Result<(), Error> {
        self.scales = Scales::estimate(&stage)?;
        if let Some(oracle) = &self.oracle {
            self.targets = Target::each(oracle, stage.span, TARGET_POINTS)?;
        }
        self.stage = stage;
        Ok(())
    }

    pub(crate) fn rng(&self, purpose: Stream) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.options.seed);
        rng.set_stream(purpose as u64);
        rng
    }

    fn is_scaled(&self) -> bool {
        self.problem.training.scaling != Some(Scaling::None)
    }

    pub(crate) fn couplings(&self) -> &'a [Coupling] {
        self.problem.interfaces.couplings.as_deref().unwrap_or(loss::default_couplings())
    }

    /// The maps from the coordinates to the inputs of a subdomain's network.
    pub(crate) fn frames(&self, subdomain: usize) -> Vec<Frame> {
        self.stage.frames(subdomain, self.is_scaled())
    }

    /// A model of the present slab, from a network and its parameters for each subdomain.
    pub(crate) fn model(&self, networks: impl IntoIterator<Item = (Network, Vec<f64>)>) -> Model {
        let scale = |&scale| if self.is_scaled() { scale } else { FieldScale::IDENTITY };
        Model::new(networks, self.scales.fields.iter().map(scale).collect(), self.stage.unknowns.clone())
    }

    pub(crate) fn loss(&self, sites: &[Site], model: &Model) -> Loss {
        let given = self.problem.training.weights;
        let weights = Weights { data: Some(self.data_share * Role::Observation.weight(&given)), ..given };
        Loss::new(sites, model, self.is_scaled().then_some(&self.scales), &weights)
    }

    pub(crate) fn engine<T: Real>(&self, loss: &Loss, gradients: Gradients) -> Result<Box<dyn Engine<T>>, Error> {
        self.options.backend.engine(&loss.objective, gradients).map_err(|error| loss.explain(self.problem, error))
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    /// Takes `steps` steps, or says why it took fewer.
    pub(crate) fn advance(&mut self, stepper: &mut dyn Stepper, steps: usize) -> Result<Option<Stop>, Error> {
        if self.pace.0 != stepper.name() {
            self.pace = (stepper.name(), 0, 0.0);
        }
        let (began, mut stop) = (Instant::now(), None);
        for _ in 0..steps {
            stop = if self.is_out_of_time() { Some(Stop::TimeLimit) } else { stepper.step()? };
            if stop.is_some() {
                break;
            }
            (self.steps, self.pace.1) = (self.steps + 1, self.pace.1 + 1);
            let (phase, steps) = (stepper.name(), self.planned_steps);
            self.observer.progress(Progress { phase, step: self.steps, steps, loss: stepper.loss() });
        }
        self.pace.2 += began.elapsed().as_secs_f64();
        Ok(stop)
    }

    /// Takes up to `steps` steps, with a record after every `interval` and after the last, and leaves the result in
    /// `model`. If the loss stops being finite, that is the model of the last good record.
    pub(crate) fn drive(
        &mut self,
        stepper: &mut dyn Stepper,
        loss: &Loss,
        model: &mut Model,
        steps: usize,
        interval: usize,
    ) -> Result<Stop, Error> {
        let mut monitor = self.engine::<f64>(loss, Gradients::PerTerm)?;
        for done in (0..steps).step_by(interval) {
            let stop = self.advance(stepper, interval.min(steps - done))?;
            let good = std::mem::replace(&mut model.parameters, stepper.parameters());
            if stop == Some(Stop::NotFinite) || !self.record(monitor.as_mut(), loss, model, stepper.surgery())? {
                model.parameters = good;
                return Ok(Stop::NotFinite);
            }
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
        Ok(Stop::Steps)
    }

    pub(crate) fn record_once(&mut self, loss: &Loss, model: &Model) -> Result<bool, Error> {
        self.record(self.engine(loss, Gradients::PerTerm)?.as_mut(), loss, model, Method::Sum)
    }

    /// Adds to the history, unless a loss or a gradient is not finite; says whether it did.
    fn record(
        &mut self,
        monitor: &mut dyn Engine<f64>,
        loss: &Loss,
        model: &Model,
        surgery: Method,
    ) -> Result<bool, Error> {
        let evaluation = monitor.evaluate(&model.parameters)?;
        let conflicts: Option<Vec<_>> =
            evaluation.gradients[..model.networks.len()].iter().map(|rows| conflict(rows, surgery)).collect();
        let Some(conflicts) = conflicts.filter(|_| evaluation.losses.iter().all(|loss| loss.is_finite())) else {
            return Ok(false);
        };
        self.history.terms = loss.terms.iter().map(|term| term.name(self.problem)).collect();
        self.history.records.push(Record {
            step: self.steps,
            seconds: self.started.elapsed().as_secs_f64(),
            phase: self.pace.0.to_owned(),
            losses: evaluation.losses.clone(),
            conflicts,
            relative_l2: self
                .targets
                .iter()
                .enumerate()
                .map(|(subdomain, target)| target.error(model, subdomain))
                .collect(),
        });
        Ok(true)
    }

    pub(crate) fn finish(self, model: Model, stop_reason: Stop, mut verdict: Verdict) -> Result<Solution, Error> {
        let summary = Summary {
            seed: self.options.seed,
            stop_reason,
            seconds: self.started.elapsed().as_secs_f64(),
            steps: self.steps,
            ms_per_step: 1e3 * self.pace.2 / self.pace.1.max(1) as f64,
            unknowns: crate::inference::estimates(&self, &model, &mut verdict)?,
            verdict,
            scores: self.oracle.as_ref().map_or(Ok(None), |oracle| Scores::new(oracle, &model))?,
        };
        Ok(Solution { model, summary, history: self.history })
    }
}

/// `None` if a gradient is not finite.
fn conflict(rows: &[Vec<f64>], surgery: Method) -> Option<Conflict> {
    let mut surgeon = Surgeon::with_fixed_order(surgery);
    surgeon.combine(rows, &mut vec![0.0; rows[0].len()]).ok()?;
    let mean = |cosines: Vec<f64>| cosines.iter().sum::<f64>() / cosines.len().max(1) as f64;
    let pairs = (0..rows.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
    Some(Conflict {
        between_terms: mean(pairs.map(|(first, second)| surgeon.pair_cosine(first, second)).collect()),
        with_update: mean((0..rows.len()).map(|row| surgeon.update_cosine(row)).collect()),
    })
}
