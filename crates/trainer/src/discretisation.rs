//! All that is fixed while networks are trained on one slab: its scales and corners, and how points become a loss.

use std::sync::Arc;

use bytemuck::Pod;
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{Role, Site, Slab, Stream, architecture};
use seamline_engine::{Engine, Gradients, Real};
use seamline_model::{FieldScale, Networks, UnknownScale};
use seamline_nets::{Frame, Network};
use seamline_pde_zoo::{Problem, Subdomain, Weights};

use crate::corners::Corners;
use crate::error::Error;
use crate::loss::Loss;
use crate::machine::Machine;
use crate::scales::Scales;
use crate::share::{Share, SharedEngine};

/// With more subdomains than this, the operations allowed grow in proportion, and each face gets fewer points.
pub(crate) const FEW_SUBDOMAINS: usize = 16;

/// The most parameters of all networks together.
const MOST_PARAMETERS: usize = 50_000_000;

/// A slab of a problem, ready for networks to be trained on. It never changes: another slab, or other scales, make
/// another discretisation.
#[derive(Clone)]
pub(crate) struct Discretisation<'a> {
    pub(crate) slab: Slab<'a>,
    pub(crate) scales: Scales,
    /// The singularities of the whole problem, which all its slabs share. Phases use none.
    pub(crate) corners: Arc<Corners>,
    /// The share of their weight that the observations have; less than one once they are found to be noisy.
    pub(crate) data_share: f64,
    pub(crate) machine: Machine,
    seed: u64,
}

impl<'a> Discretisation<'a> {
    /// The discretisation of a problem's whole time, with the search for its unknown constants starting at `unknowns`.
    pub(crate) fn new(
        problem: &'a Problem,
        unknowns: Vec<UnknownScale>,
        seed: u64,
        machine: Machine,
    ) -> Result<Self, Error> {
        check_networks(problem)?;
        let slab = Slab { unknowns, ..Slab::whole(problem) };
        let scales = Scales::estimate(&slab)?;
        Ok(Self { slab, scales, corners: Arc::default(), data_share: 1.0, machine, seed })
    }

    /// The same discretisation of the whole time, with the problem's singularities found.
    pub(crate) fn with_corners(self) -> Result<Self, Error> {
        Ok(Self { corners: Arc::new(Corners::find(&self.slab, &self.scales)?), ..self })
    }

    /// The discretisation of another slab of the same problem.
    pub(crate) fn on(&self, slab: Slab<'a>) -> Result<Self, Error> {
        Ok(Self {
            scales: Scales::estimate(&slab)?,
            slab,
            corners: Arc::clone(&self.corners),
            machine: self.machine.clone(),
            ..*self
        })
    }

    pub(crate) fn problem(&self) -> &'a Problem {
        self.slab.problem
    }

    /// A generator at the start of one of the run's streams.
    pub(crate) fn rng(&self, stream: Stream) -> ChaCha8Rng {
        stream.rng(self.seed)
    }

    /// The sites that the problem's `sampling` settings ask for.
    pub(crate) fn configured_sites(&self) -> Result<Vec<Site>, Error> {
        Ok(seamline_collocation::configured_sites(&self.slab, self.seed)?)
    }

    /// The untrained networks that the problem's `net` settings ask for.
    pub(crate) fn configured_model(&self) -> Networks {
        let problem = self.problem();
        let mut rng = self.rng(Stream::Parameters);
        let network = |(index, subdomain): (usize, &Subdomain)| {
            let frames = self.slab.frames(index);
            let fields = problem.fields.len();
            match &subdomain.net.module {
                Some(module) => (Network::of_module(module.clone(), frames, fields), module.initial().to_vec()),
                None => architecture(&subdomain.net).build(frames, fields, &mut rng),
            }
        };
        self.model(problem.subdomains.iter().enumerate().map(network))
    }

    /// A model of the slab, from a network and its parameters for each subdomain.
    pub(crate) fn model(&self, networks: impl IntoIterator<Item = (Network, Vec<f64>)>) -> Networks {
        let scale = |&scale| if self.slab.is_scaled() { scale } else { FieldScale::IDENTITY };
        Networks::new(networks, self.scales.fields.iter().map(scale).collect(), self.slab.unknowns.clone())
    }

    /// The weights of the loss terms.
    pub(crate) fn weights(&self) -> Weights {
        let given = self.problem().training.weights;
        Weights { data: Some(self.data_share * Role::Observation.weight(&given)), ..given }
    }

    /// This rank's part of the loss of a model at some sites.
    pub(crate) fn loss(&self, sites: &[Site], model: &Networks) -> Loss {
        let scales = self.slab.is_scaled().then_some(&self.scales);
        Loss::new(sites, model, scales, &self.weights(), self.share(sites, model))
    }

    /// Which networks and terms this rank works on.
    pub(crate) fn share(&self, sites: &[Site], model: &Networks) -> Share {
        Share::new(&self.machine.ranks, self.problem(), sites, model)
    }

    /// An engine for a loss. It takes the parameters of this rank's own networks, and gives their gradients and the
    /// terms that count on this rank.
    pub(crate) fn engine<T: Real + Pod>(&self, loss: &Loss, gradients: Gradients) -> Result<Box<dyn Engine<T>>, Error> {
        let Loss { objective, terms, share, .. } = loss;
        let backend = self.machine.backend;
        let engine = match share.is_whole() {
            true => backend.engine(objective, gradients),
            false => SharedEngine::new(backend, objective, terms, share, gradients).map(|engine| Box::new(engine) as _),
        };
        engine.map_err(|error| loss.explain(self.problem(), error))
    }
}

/// Refuses networks past the limit before any is allocated, and modules where they cannot serve.
pub(crate) fn check_networks(problem: &Problem) -> Result<(), Error> {
    if problem.convex.is_some() {
        return Err(Error::ManyCoordinates("trained networks"));
    }
    if problem.has_modules() && problem.training.phases.is_none() {
        return Err(seamline_engine::Error::NoJacobian.into());
    }
    if problem.has_modules() && !problem.periodic.is_empty() {
        return Err(seamline_engine::Error::Module("it cannot be made periodic".into()).into());
    }
    let frames = vec![Frame::IDENTITY; problem.variables().len()];
    let size =
        |subdomain: &Subdomain| architecture(&subdomain.net).network(frames.clone(), problem.fields.len()).parameters();
    match problem.subdomains.iter().map(size).sum() {
        ..=MOST_PARAMETERS => Ok(()),
        found => Err(Error::TooManyParameters { found, limit: MOST_PARAMETERS }),
    }
}
