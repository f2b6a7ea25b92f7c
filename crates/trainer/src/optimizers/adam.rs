//! Adam, with gradient surgery on each subdomain's terms.

use bytemuck::Pod;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_collocation::Stream;
use seamline_engine::{Engine, Gradients, Real};
use seamline_model::{Networks, Stop};
use seamline_pde_zoo::AdamSettings;
use seamline_quasi_newton::State;
use seamline_surgery::{Error as SurgeryError, Method, Surgeon};

use super::Stepper;
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::{Loss, Pool};
use crate::share::Share;

/// The parameters from which it pays to update the subdomains on several threads.
const PARALLEL_PARAMETERS: usize = 7000;

/// The surgery and the moments of one network.
struct Part<T> {
    surgeon: Surgeon,
    /// The term of each of the network's gradients.
    terms: Vec<usize>,
    update: Vec<T>,
    adam: seamline_quasi_newton::Adam<T>,
}

impl<T: seamline_quasi_newton::Scalar + seamline_surgery::Scalar> Part<T> {
    /// Of the losses of all terms, those that go with the network's gradients.
    fn own_losses(&self, losses: &[f64]) -> Vec<f64> {
        self.terms.iter().map(|&term| losses[term]).collect()
    }

    fn step(&mut self, gradients: &[Vec<T>], parameters: &mut [T], learning_rate: f64) -> Result<(), Error> {
        self.surgeon.combine(gradients, &mut self.update)?;
        self.adam.set_learning_rate(learning_rate);
        Ok(self.adam.step(parameters, &self.update)?)
    }
}

/// Adam on each network by itself, in the precision `T`.
pub(super) struct Adam<T> {
    engine: Box<dyn Engine<T>>,
    share: Share,
    /// The parameters of this rank's own networks. There is one part for each of those networks.
    parameters: Vec<T>,
    parts: Vec<Part<T>>,
    surgery: Method,
    learning_rate: f64,
    /// The factor by which each step lowers the learning rate.
    decay: f64,
    pools: Vec<Pool>,
    rng: ChaCha8Rng,
    loss: f64,
    operations: Option<f64>,
}

impl<T: Real + Pod + seamline_quasi_newton::Scalar> Adam<T> {
    pub(super) fn new(
        discretisation: &Discretisation,
        settings: &AdamSettings,
        steps: usize,
        loss: &Loss,
        model: &Networks,
    ) -> Result<Self, Error> {
        let surgery = settings.surgery.unwrap_or(Method::DampedPcGrad);
        let learning_rate = settings.learning_rate.unwrap_or(5e-4);
        let mut rng = discretisation.rng(Stream::Batches);
        let seeds: Vec<u64> = (0..loss.share.partition.total()).map(|_| rng.random()).collect();
        let part = |((&index, network), terms): ((&usize, &seamline_nets::Network), _)| Part {
            terms,
            surgeon: Surgeon::without_statistics(surgery, seeds[index]),
            update: vec![T::of(0.0); network.parameters()],
            adam: seamline_quasi_newton::Adam::new(network.parameters(), learning_rate),
        };
        let networks = loss.share.own_networks().iter().zip(&loss.objective.networks);
        let parts = networks.zip(loss.share.terms_of_gradients(&loss.objective)).map(part).collect();
        // A term is the mean over a step's batch of grids, not over the pool.
        let mut batched = loss.clone();
        for pool in &loss.pools {
            let patches = &mut batched.objective.patches[pool.patches.clone()];
            patches.iter_mut().for_each(|patch| patch.weight *= pool.grids as f64 / pool.batch as f64);
        }
        Ok(Self {
            engine: discretisation
                .engine(&batched, if surgery == Method::Sum { Gradients::Total } else { Gradients::PerTerm })?,
            share: loss.share.clone(),
            parameters: loss.share.own(&model.parameters).into_iter().map(T::of).collect(),
            parts,
            surgery,
            learning_rate,
            decay: settings
                .final_learning_rate
                .map_or(1.0, |last| (last / learning_rate).powf(1.0 / (steps.max(2) - 1) as f64)),
            pools: batched.pools,
            rng,
            loss: f64::NAN,
            operations: Some(0.0),
        })
    }

    /// Activates a uniform choice of `batch` grids from each pool, by selection sampling. Every rank draws for all.
    fn draw_batches(&mut self) {
        for pool in &self.pools {
            let mut wanted = pool.batch;
            for grid in 0..pool.grids {
                let chosen = self.rng.random_range(grid..pool.grids) < grid + wanted;
                if let Some(patch) = pool.patches.clone().nth(grid) {
                    self.engine.set_active(patch, chosen);
                }
                wanted -= usize::from(chosen);
            }
        }
    }
}

impl<T: Real + Pod + seamline_quasi_newton::Scalar + seamline_surgery::Scalar> Stepper for Adam<T> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn step(&mut self) -> Result<Option<Stop>, Error> {
        self.draw_batches();
        let evaluation = self.engine.evaluate(&self.parameters)?;
        let losses = self.surgery.needs_losses().then(|| {
            let mut losses = evaluation.losses.clone();
            self.share.add_up(&mut losses);
            losses
        });
        self.loss = match &losses {
            Some(losses) => losses.iter().sum(),
            None => self.share.total(evaluation.losses.iter().sum()),
        };
        if !self.loss.is_finite() {
            return Ok(Some(Stop::NotFinite));
        }
        if let Some(losses) = losses {
            for part in &mut self.parts {
                part.surgeon.set_losses(&part.own_losses(&losses))?;
            }
        }
        let mut rest = &mut self.parameters[..];
        let is_large = rest.len() >= PARALLEL_PARAMETERS && self.parts.len() > 1;
        let mut jobs = self.parts.iter_mut().zip(&evaluation.gradients).map(|(part, rows)| {
            let own = rest.split_off_mut(..part.update.len()).expect("each network has its parameters");
            (part, rows, own)
        });
        let step = |(part, rows, own): (&mut Part<T>, &Vec<_>, _)| part.step(rows, own, self.learning_rate);
        let outcome =
            if is_large { Vec::from_iter(jobs).into_par_iter().try_for_each(step) } else { jobs.try_for_each(step) };
        let has_overflowed = match outcome {
            Err(Error::Surgery(SurgeryError::NonFinite { .. } | SurgeryError::Overflow { .. })) => true,
            other => other.map(|()| false)?,
        };
        if self.share.holds_anywhere(has_overflowed) {
            return Ok(Some(Stop::NotFinite));
        }
        self.learning_rate *= self.decay;
        self.operations = self.operations.zip(self.engine.operations()).map(|(before, now)| before + now);
        Ok(None)
    }

    fn loss(&self) -> f64 {
        self.loss
    }

    fn parameters(&self) -> Vec<f64> {
        self.share.whole(&Vec::from_iter(self.parameters.iter().map(|&value| Real::wide(value))))
    }

    /// Each part's entries are named `3.mean` and so on, and its surgeon's `3.surgeon.0`.
    fn state(&self) -> State<'_> {
        let own = [("learning_rate", self.learning_rate.to_bits()), ("draws", self.rng.get_word_pos() as u64)];
        let scalars = own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let mut all = State { optimizer: self.name().to_owned(), scalars, arrays: Default::default() };
        for (index, Part { surgeon, adam, .. }) in self.share.own_networks().iter().zip(&self.parts) {
            let State { scalars, arrays, .. } = adam.state();
            let words = surgeon.state().into_iter().enumerate().map(|(i, word)| (format!("surgeon.{i}"), word));
            all.scalars
                .extend(scalars.into_iter().chain(words).map(|(name, value)| (format!("{index}.{name}"), value)));
            for (name, array) in arrays {
                all.arrays.insert(format!("{index}.{name}"), array.iter().map(|&value| Real::wide(value)).collect());
            }
        }
        self.share.collect_state(all)
    }

    fn restore(&mut self, parameters: &[f64], all: &State) -> Result<(), Error> {
        let missing = |name: &str| Error::Checkpoint(format!("Adam's `{name}` is missing"));
        let scalar = |name: &str| all.scalars.get(name).copied().ok_or_else(|| missing(name));
        self.parameters = self.share.own(parameters).into_iter().map(T::of).collect();
        self.learning_rate = f64::from_bits(scalar("learning_rate")?);
        self.rng.set_word_pos(scalar("draws")?.into());
        for (index, Part { surgeon, adam, .. }) in self.share.own_networks().iter().zip(&mut self.parts) {
            let mut state = adam.state().into_owned();
            for (name, value) in &mut state.scalars {
                *value = scalar(&format!("{index}.{name}"))?;
            }
            for (name, array) in &mut state.arrays {
                let wide = all.arrays.get(&format!("{index}.{name}")).ok_or_else(|| missing(name))?;
                *array = wide.iter().map(|&value| T::of(value)).collect();
            }
            adam.restore(&state)?;
            surgeon.restore(&Vec::from_iter((0..).map_while(|i| scalar(&format!("{index}.surgeon.{i}")).ok())))?;
        }
        Ok(())
    }

    fn surgeon(&self, own: usize, losses: &[f64]) -> Result<Surgeon, Error> {
        if !self.surgery.needs_losses() {
            return Ok(Surgeon::with_fixed_order(self.surgery));
        }
        let part = &self.parts[own];
        let mut copy = Surgeon::new(self.surgery, 0);
        copy.restore(&part.surgeon.state())?;
        copy.set_losses(&part.own_losses(losses))?;
        Ok(copy)
    }

    fn operations(&self) -> Option<f64> {
        self.operations.map(|own| self.share.total(own))
    }
}
