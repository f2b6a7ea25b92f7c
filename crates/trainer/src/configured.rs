//! The networks and points that a problem's own settings describe.

use seamline_geometry::Region;
use seamline_nets::{Architecture, Basis, Frame, Kind, Network};
use seamline_pde_zoo::{NetKind, NetSettings, Problem, Subdomain};

use crate::loss::{self, Counts, Loss, Site};
use crate::trainer::{Stream, Trainer};
use crate::{Error, Model};

const MOST_PARAMETERS: usize = 50_000_000;

/// What the settings ask for; the rest is a dense tanh network with three layers of 32.
pub(crate) fn architecture(settings: &NetSettings) -> Architecture {
    let hidden = settings.hidden.clone().unwrap_or_else(|| vec![32; 3]);
    let kind = match (settings.kind, settings.rank) {
        (Some(NetKind::Dense), _) | (None, None) => Kind::Dense,
        (_, rank) => Kind::Separable { rank: rank.unwrap_or(hidden[hidden.len() - 1]) },
    };
    let plain = Architecture::new(kind, hidden, settings.basis.unwrap_or(Basis::Tanh));
    Architecture { frequency: settings.frequency, features: settings.features.clone().unwrap_or_default(), ..plain }
}

/// Refuses networks past the limit before any is allocated, and modules where they cannot serve.
pub(crate) fn check_size(problem: &Problem) -> Result<(), Error> {
    match problem.has_modules() {
        true if problem.training.phases.is_none() => return Err(seamline_engine::Error::NoJacobian.into()),
        true if !problem.periodic.is_empty() => {
            return Err(seamline_engine::Error::Module("it cannot be made periodic".into()).into());
        }
        _ => {}
    }
    let frames = vec![Frame::IDENTITY; problem.variables().len()];
    let size =
        |subdomain: &Subdomain| architecture(&subdomain.net).network(frames.clone(), problem.fields.len()).parameters();
    match problem.subdomains.iter().map(size).sum() {
        ..=MOST_PARAMETERS => Ok(()),
        found => Err(Error::TooManyParameters { found, limit: MOST_PARAMETERS }),
    }
}

/// The model before training, and the loss to train it on.
pub(crate) fn start(trainer: &Trainer) -> Result<(Model, Loss), Error> {
    let mut rng = trainer.rng(Stream::Parameters);
    let network = |(index, subdomain): (usize, &Subdomain)| {
        let (frames, fields) = (trainer.frames(index), trainer.problem.fields.len());
        match &subdomain.net.module {
            Some(module) => (Network::of_module(module.clone(), frames, fields), module.initial().to_vec()),
            None => architecture(&subdomain.net).build(frames, fields, &mut rng),
        }
    };
    let untrained = || trainer.model(trainer.problem.subdomains.iter().enumerate().map(network));
    let model = crate::warm::start(trainer).unwrap_or_else(untrained);
    let loss = trainer.loss(&sites(trainer)?, &model);
    Ok((model, loss))
}

/// Where the settings are silent, a separable network on a box gets grids, and any other scattered points.
pub(crate) fn sites(trainer: &Trainer) -> Result<Vec<Site>, Error> {
    let (problem, dimension) = (trainer.problem, trainer.stage.axes());
    let counts = |(subdomain, region): (&Subdomain, &Region)| {
        let on_grid = architecture(&subdomain.net).kind != Kind::Dense && region.as_box().is_some();
        let counts = if on_grid {
            Counts::grids(dimension, if dimension > 3 { 24 } else { 64 })
        } else {
            Counts::scattered(dimension, 128 << (2 * dimension.min(3)))
        };
        counts.unless(&subdomain.sampling)
    };
    let counts = Vec::from_iter(problem.subdomains.iter().zip(problem.geometry.regions()).map(counts));
    loss::draw(&trainer.stage, &counts, loss::Couplings::Training, &mut trainer.rng(Stream::Points))
}
