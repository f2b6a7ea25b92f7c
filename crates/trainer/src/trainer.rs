//! The state that every phase shares, and the one loop that steps them all.

mod keeping;
mod records;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use bytemuck::Pod;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_communicator::Ranks;
use seamline_engine::{Engine, Gradients, Real};
use seamline_nets::{Frame, Network};
use seamline_pde_zoo::{Problem, Scaling, Weights};

use crate::checkpoint::{Keeper, Place};
use crate::corners::Corners;
use crate::loss::{Loss, Role, Site};
use crate::march::March;
use crate::phases::Stepper;
use crate::scales::Scales;
use crate::score::{Oracle, Target};
use crate::share::{Share, SharedEngine};
use crate::stage::Stage;
use crate::{
    Error, FieldScale, History, LinearSolver, Model, Observer, Options, Progress, Scores, Solution, Stop, Summary,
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
    pub(crate) ranks: Ranks,
    pub(crate) linear_solver: LinearSolver,
    pub(crate) stage: Stage<'a>,
    pub(crate) scales: Scales,
    /// The share of their weight that the observations have; less than one once they are found to be noisy.
    pub(crate) data_share: f64,
    pub(crate) corners: Corners,
    /// An earlier run's networks to start from.
    pub(crate) start: Option<Model>,
    pub(crate) march: March,
    /// How much of the work on the present slab is done, as far as that is known.
    pub(crate) slab_share: f64,
    /// The steps of all phases together, where that is known.
    pub(crate) planned_steps: Option<usize>,
    pub(crate) steps: usize,
    /// Where the loss stopped being finite, if it did.
    pub(crate) fault: Option<String>,
    /// `None` where no checkpoints are kept.
    pub(crate) keeper: Option<Keeper<'a>>,
    /// Whether a time limit or an interruption has ended training. What follows only rounds the run off.
    pub(crate) has_halted: bool,
    /// Where in its slab a resumed run goes on.
    resumed: Option<Place<'static>>,
    observer: &'a mut dyn Observer,
    /// When the clock was started, and what it read then.
    clock: (Instant, f64),
    /// The name of the latest phase, its steps so far and their seconds.
    pace: (String, usize, f64),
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
            ranks: Ranks::default(),
            linear_solver: LinearSolver::default(),
            corners: Corners::find(&stage, &scales)?,
            stage,
            scales,
            data_share: 1.0,
            start: None,
            march: March::default(),
            slab_share: 0.0,
            planned_steps: None,
            steps: 0,
            fault: None,
            keeper: None,
            has_halted: false,
            resumed: None,
            observer,
            clock: (started, 0.0),
            pace: (String::new(), 0, 0.0),
            history: History::default(),
            oracle: None,
            targets: Vec::new(),
        })
    }

    /// Makes it one of several that train together.
    pub(crate) fn among(self, ranks: &Ranks) -> Result<Self, Error> {
        let (subdomains, mut hasher) = (self.problem.subdomains.len(), DefaultHasher::new());
        let Options { seed, backend, time_limit } = self.options;
        (&self.problem.text, seed, std::mem::discriminant(&backend), time_limit).hash(&mut hasher);
        self.problem.files.iter().filter(|_| !ranks.is_alone()).for_each(|file| file.bytes.hash(&mut hasher));
        let digest = hasher.finish() as f64;
        if ranks.any(ranks.of_leader(digest) != digest) {
            return Err(Error::UnlikeRanks);
        }
        if ranks.size() > subdomains {
            return Err(Error::TooManyRanks { ranks: ranks.size(), subdomains });
        }
        Ok(Self { ranks: ranks.clone(), ..self })
    }

    /// Scores what follows. That is no part of solving, so the clock does not count the time to prepare a reference.
    fn start_scoring(&mut self) -> Result<(), Error> {
        let began = Instant::now();
        let oracle = self.oracle.insert(Oracle::new(self.problem)?);
        self.targets = Target::each(oracle, self.stage.span, TARGET_POINTS)?;
        self.clock.0 += began.elapsed();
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

    /// The maps from the coordinates to the inputs of a subdomain's network.
    pub(crate) fn frames(&self, subdomain: usize) -> Vec<Frame> {
        self.stage.frames(subdomain, self.is_scaled())
    }

    /// A model of the present slab, from a network and its parameters for each subdomain.
    pub(crate) fn model(&self, networks: impl IntoIterator<Item = (Network, Vec<f64>)>) -> Model {
        let scale = |&scale| if self.is_scaled() { scale } else { FieldScale::IDENTITY };
        Model::new(networks, self.scales.fields.iter().map(scale).collect(), self.stage.unknowns.clone())
    }

    pub(crate) fn weights(&self) -> Weights {
        let given = self.problem.training.weights;
        Weights { data: Some(self.data_share * Role::Observation.weight(&given)), ..given }
    }

    pub(crate) fn loss(&self, sites: &[Site], model: &Model) -> Loss {
        Loss::new(sites, model, self.is_scaled().then_some(&self.scales), &self.weights(), self.share(sites, model))
    }

    pub(crate) fn share(&self, sites: &[Site], model: &Model) -> Share {
        Share::new(&self.ranks, self.problem, sites, model)
    }

    /// It takes the parameters of this rank's own networks, and gives their gradients and the terms that count here.
    pub(crate) fn engine<T: Real + Pod>(&self, loss: &Loss, gradients: Gradients) -> Result<Box<dyn Engine<T>>, Error> {
        let engine = match self.ranks.is_alone() {
            true => self.options.backend.engine(&loss.objective, gradients),
            false => SharedEngine::new(self.options.backend, loss, gradients).map(|engine| Box::new(engine) as _),
        };
        engine.map_err(|error| loss.explain(self.problem, error))
    }

    /// The time spent on the run, before any interruption too. It is the leader's, so all ranks must ask.
    pub(crate) fn seconds(&self) -> f64 {
        self.ranks.of_leader(self.clock.1 + self.clock.0.elapsed().as_secs_f64())
    }

    /// Why training must end now, if it must. All ranks must ask.
    pub(crate) fn halt(&self) -> Option<Stop> {
        let is_late = |limit: Duration| self.seconds() >= limit.as_secs_f64();
        let late = || self.options.time_limit.is_some_and(is_late).then_some(Stop::TimeLimit);
        self.ranks.any(self.observer.is_interrupted()).then_some(Stop::Interrupted).or_else(late)
    }

    /// Takes `steps` steps, or says why it took fewer.
    pub(crate) fn advance(&mut self, stepper: &mut dyn Stepper, steps: usize) -> Result<Option<Stop>, Error> {
        if self.pace.0 != stepper.name() {
            self.pace = (stepper.name().to_owned(), 0, 0.0);
        }
        let (began, mut stop) = (Instant::now(), None);
        let done = match self.stage.span.zip(self.problem.span()) {
            Some(([first, last], [start, end])) => (first - start + self.slab_share * (last - first)) / (end - start),
            None => self.slab_share,
        };
        for _ in 0..steps {
            stop = if let Some(halt) = self.halt() { Some(halt) } else { stepper.step()? };
            if stop.is_some() {
                break;
            }
            (self.steps, self.pace.1) = (self.steps + 1, self.pace.1 + 1);
            let (phase, steps, latest) = (stepper.name(), self.planned_steps, &self.history);
            self.observer.progress(Progress {
                phase,
                step: self.steps,
                steps,
                done,
                loss: stepper.loss(),
                history: latest,
            });
        }
        self.pace.2 += began.elapsed().as_secs_f64();
        Ok(stop)
    }

    /// Trains to the end, or until it must halt.
    pub(crate) fn run(&mut self) -> Result<Solution, Error> {
        self.start_scoring()?;
        let (model, stop_reason, mut verdict) = crate::march::train(self)?;
        let summary = Summary {
            seed: self.options.seed,
            stop_reason,
            seconds: self.seconds(),
            steps: self.steps,
            ms_per_step: 1e3 * self.pace.2 / self.pace.1.max(1) as f64,
            unknowns: crate::inference::estimates(self, &model, &mut verdict)?,
            verdict,
            scores: self.oracle.as_ref().map_or(Ok(None), |oracle| Scores::new(oracle, &model))?,
        };
        Ok(Solution { model, summary, history: std::mem::take(&mut self.history) })
    }
}
