//! The state that every phase shares, and the one loop that steps them all.

use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_engine::{Engine, Gradients, Real};
use seamline_nets::{Architecture, Basis, Frame, Kind};
use seamline_pde_zoo::{self as zoo, Coupling, NetKind, NetSettings, Problem, Scaling};
use seamline_surgery::{Method, Surgeon};

use crate::corners::Corners;
use crate::loss::{self, Counts, Loss, Scales, Site};
use crate::phases::Stepper;
use crate::score::Target;
use crate::{
    Conflict, Error, FieldScale, History, Model, Observer, Options, Progress, Record, Scores, Solution, Stop, Summary,
    Verdict,
};

/// Independent streams of one seed, so that changing the points leaves the initial parameters as they were.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Scales,
    Parameters,
    Points,
    Batches,
    Verdict,
}

pub(crate) struct Trainer<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) options: Options,
    pub(crate) scales: Scales,
    pub(crate) corners: Corners,
    /// The steps of all phases together, where that is known.
    pub(crate) planned_steps: Option<usize>,
    observer: &'a mut dyn Observer,
    started: Instant,
    steps: usize,
    /// The name of the latest phase, its steps so far and their seconds.
    pace: (&'static str, usize, f64),
    history: History,
    targets: Vec<Target>,
}

impl<'a> Trainer<'a> {
    pub(crate) fn new(problem: &'a Problem, options: &Options, observer: &'a mut dyn Observer) -> Result<Self, Error> {
        let (started, dimension) = (Instant::now(), problem.coordinates.len());
        let counts = vec![Counts::scattered(dimension, 256); problem.subdomains.len()];
        let sites = loss::draw(problem, &counts, &[], &mut stream(options.seed, Stream::Scales))?;
        let scales = Scales::estimate(problem, &sites);
        Ok(Self {
            problem,
            options: *options,
            corners: Corners::find(problem, &scales),
            scales,
            planned_steps: None,
            observer,
            started,
            steps: 0,
            pace: ("", 0, 0.0),
            history: History::default(),
            targets: Target::each(problem, 1000)?,
        })
    }

    pub(crate) fn rng(&self, purpose: Stream) -> ChaCha8Rng {
        stream(self.options.seed, purpose)
    }

    fn is_scaled(&self) -> bool {
        self.problem.training.scaling != Some(Scaling::None)
    }

    pub(crate) fn couplings(&self) -> &'a [Coupling] {
        self.problem.interfaces.couplings.as_deref().unwrap_or(loss::default_couplings())
    }

    /// The maps from the coordinates to the inputs of a subdomain's network.
    pub(crate) fn frames(&self, subdomain: usize) -> Vec<Frame> {
        let bounds = self.problem.geometry.regions()[subdomain].bounds();
        let frame = |axis| Frame::spanning(bounds.lower[axis], bounds.upper[axis]);
        (0..bounds.dimension).map(|axis| if self.is_scaled() { frame(axis) } else { Frame::IDENTITY }).collect()
    }

    pub(crate) fn field_scales(&self) -> Vec<FieldScale> {
        self.scales.fields.iter().map(|&scale| if self.is_scaled() { scale } else { FieldScale::IDENTITY }).collect()
    }

    /// The initial model that the problem's `net` settings describe.
    pub(crate) fn configured_model(&self) -> Model {
        let mut rng = self.rng(Stream::Parameters);
        let network = |(index, subdomain): (usize, &zoo::Subdomain)| {
            architecture(&subdomain.net).build(self.frames(index), self.problem.fields.len(), &mut rng)
        };
        Model::new(self.problem.subdomains.iter().enumerate().map(network), self.field_scales())
    }

    /// The sites that the problem's `sampling` settings describe.
    pub(crate) fn configured_sites(&self) -> Result<Vec<Site>, Error> {
        let dimension = self.problem.coordinates.len();
        let counts = |(subdomain, region): (&zoo::Subdomain, &seamline_geometry::Region)| {
            let on_grid = architecture(&subdomain.net).kind != Kind::Dense && region.as_box().is_some();
            let counts = if on_grid {
                Counts::grids(dimension, 64)
            } else {
                Counts::scattered(dimension, 128 << (2 * dimension))
            };
            counts.unless(&subdomain.sampling)
        };
        let counts = Vec::from_iter(self.problem.subdomains.iter().zip(self.problem.geometry.regions()).map(counts));
        loss::draw(self.problem, &counts, self.couplings(), &mut self.rng(Stream::Points))
    }

    pub(crate) fn loss(&self, sites: &[Site], model: &Model) -> Loss {
        Loss::new(sites, model, self.is_scaled().then_some(&self.scales), &self.problem.training.weights)
    }

    pub(crate) fn engine<T: Real>(&self, loss: &Loss, gradients: Gradients) -> Result<Box<dyn Engine<T>>, Error> {
        self.options.backend.engine(&loss.objective, gradients).map_err(|error| loss.explain(self.problem, error))
    }

    pub(crate) fn last_errors(&self) -> f64 {
        self.history.records.last().map_or(0.0, |r| r.relative_l2.iter().copied().fold(0.0, f64::max))
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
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
        if self.pace.0 != stepper.name() {
            self.pace = (stepper.name(), 0, 0.0);
        }
        let mut monitor = self.engine::<f64>(loss, Gradients::PerTerm)?;
        let mut left = steps;
        loop {
            let (began, mut stop) = (Instant::now(), None);
            for _ in 0..interval.min(left) {
                stop = if self.is_out_of_time() { Some(Stop::TimeLimit) } else { stepper.step()? };
                if stop.is_some() {
                    break;
                }
                (self.steps, self.pace.1, left) = (self.steps + 1, self.pace.1 + 1, left - 1);
                let (phase, steps) = (stepper.name(), self.planned_steps);
                self.observer.progress(Progress { phase, step: self.steps, steps, loss: stepper.loss() });
            }
            self.pace.2 += began.elapsed().as_secs_f64();
            let good = std::mem::replace(&mut model.parameters, stepper.parameters());
            if stop == Some(Stop::NotFinite) || !self.record(monitor.as_mut(), loss, model, stepper.surgery())? {
                model.parameters = good;
                return Ok(Stop::NotFinite);
            }
            if let Some(stop) = stop.or((left == 0).then_some(Stop::Steps)) {
                return Ok(stop);
            }
        }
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
        let conflicts: Option<Vec<_>> = evaluation.gradients.iter().map(|rows| conflict(rows, surgery)).collect();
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

    pub(crate) fn finish(self, model: Model, stop_reason: Stop) -> Result<Solution, Error> {
        let summary = Summary {
            seed: self.options.seed,
            stop_reason,
            seconds: self.started.elapsed().as_secs_f64(),
            steps: self.steps,
            ms_per_step: 1e3 * self.pace.2 / self.pace.1.max(1) as f64,
            verdict: Verdict::new(self.problem, &model, &self.scales, &self.corners, &mut self.rng(Stream::Verdict))?,
            scores: Scores::new(self.problem, &model)?,
        };
        Ok(Solution { model, summary, history: self.history })
    }
}

fn stream(seed: u64, purpose: Stream) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(purpose as u64);
    rng
}

/// What the settings ask for; the rest is a dense tanh network with three layers of 32.
fn architecture(settings: &NetSettings) -> Architecture {
    let hidden = settings.hidden.clone().unwrap_or_else(|| vec![32; 3]);
    let kind = match (settings.kind, settings.rank) {
        (Some(NetKind::Dense), _) | (None, None) => Kind::Dense,
        (_, rank) => Kind::Separable { rank: rank.unwrap_or(hidden[hidden.len() - 1]) },
    };
    let plain = Architecture::new(kind, hidden, settings.basis.unwrap_or(Basis::Tanh));
    Architecture { frequency: settings.frequency, features: settings.features.clone().unwrap_or_default(), ..plain }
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
