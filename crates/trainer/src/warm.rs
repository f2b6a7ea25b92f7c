//! Models to start from that have learnt something already: the slab before, or a run of a similar problem.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{Slab, architecture};
use seamline_model::{Located, Networks, Run, UnknownScale};
use seamline_nets::{Frame, Layer, Network};
use seamline_pde_zoo::{NetSettings, Problem, Unknown};
use seamline_sampling::{Cloud, Sequence};
use serde::{Deserialize, Serialize};

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::imitation::imitate;
use crate::machine::Machine;

/// The points of a subdomain that decide which of an old run's subdomains it is most like.
const PROBES: usize = 64;

/// What an earlier run gives a new one to start from. The default is nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct WarmStart {
    /// The old run's networks: one for each of the new problem's subdomains, in each of the old slabs.
    networks: Option<Networks>,
    /// The first guess at each unknown constant, or none to keep the problem's own.
    starts: Vec<f64>,
}

impl WarmStart {
    /// Takes from an old run the values of the unknowns that both problems name, and its networks. If it has cells,
    /// networks are fitted to them. Collective.
    pub(crate) fn from_run(problem: &Problem, run: &Run, seed: u64, machine: &Machine) -> Result<Self, Error> {
        let mut start = Self { networks: None, starts: starts(problem, run)? };
        start.networks = Some(match run.solution.model.as_networks() {
            Some(model) => transfer(problem, &run.problem, model)?,
            None => {
                let discretisation = Discretisation::new(problem, start.unknowns(problem), seed, machine.clone())?;
                imitate(&discretisation, &fields(problem, run)?)?
            }
        });
        Ok(start)
    }

    /// Where the search for each unknown constant starts.
    pub(crate) fn unknowns(&self, problem: &Problem) -> Vec<UnknownScale> {
        let mut unknowns = Vec::from_iter(problem.unknowns.iter().map(UnknownScale::from));
        unknowns.iter_mut().zip(&self.starts).for_each(|(unknown, &start)| unknown.start = start);
        unknowns
    }

    /// A model to start a slab from: the old run's at the middle of the slab, or else that of the slab before.
    pub(crate) fn model(&self, slab: &Slab) -> Option<Networks> {
        let middle = slab.span.map_or(0.0, |[first, last]| (first + last) / 2.0);
        let mut model = match &self.networks {
            Some(old) => old.slab(old.slab_at(middle), slab.unknowns.clone()),
            None => slab.past.clone()?,
        };
        if slab.problem.is_causal() {
            let time_axis = slab.dimension();
            let ranges = model.ranges();
            for (subdomain, (network, range)) in model.networks.iter_mut().zip(ranges).enumerate() {
                network.reframe(&mut model.parameters[range], time_axis, slab.frames(subdomain)[time_axis]);
            }
        }
        Some(model)
    }
}

/// The first guess at each unknown constant: what an old run found for the same name, if that is within the bounds.
/// It refuses a run that is too unlike the problem to start from.
pub(crate) fn starts(problem: &Problem, Run { problem: old, solution }: &Run) -> Result<Vec<f64>, Error> {
    if problem.variables() != old.variables() || problem.fields != old.fields || problem.periodic != old.periodic {
        let cause = "the coordinates, the time, the fields and what is periodic must be the same";
        return Err(Error::UnlikeRun(cause.to_owned()));
    }
    let start = |Unknown { name, start, min, max }: &Unknown| {
        let is_inside = |value: &f64| min.is_none_or(|min| *value > min) && max.is_none_or(|max| *value < max);
        let found = solution.summary.unknowns.iter().find(|estimate| estimate.name == *name);
        found.map(|estimate| estimate.value).filter(is_inside).unwrap_or(*start)
    };
    Ok(problem.unknowns.iter().map(start).collect())
}

/// An old run's fields, at points of a subdomain of a new problem. Where the old domain has no such point, the old
/// subdomain that is most alike is carried on.
pub(crate) fn fields(problem: &Problem, run: &Run) -> Result<impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync, Error> {
    let sources = sources(problem, &run.problem)?;
    Ok(move |subdomain: usize, points: &Cloud| {
        let mut located = Located::new(&run.problem, points.clone());
        located.subdomains.iter_mut().for_each(|old| *old = old.or(Some(sources[subdomain])));
        located.gather(run.problem.fields.len(), |old, points| run.solution.model.fields(old).at(points))
    })
}

/// For each subdomain of a problem, the most alike of an old one's.
fn sources(problem: &Problem, old: &Problem) -> Result<Vec<usize>, Error> {
    (0..problem.subdomains.len()).map(|subdomain| most_alike(problem, subdomain, old)).collect()
}

/// An old problem's networks, rearranged for the subdomains of a new problem.
fn transfer(problem: &Problem, old: &Problem, model: &Networks) -> Result<Networks, Error> {
    let refuse = |cause: String| Err(Error::UnlikeRun(cause));
    let sources = sources(problem, old)?;
    let ranges = model.ranges();
    let mut networks = Vec::new();
    for slab in 0..model.slabs() {
        for ((subdomain, region), &source) in problem.subdomains.iter().zip(problem.geometry.regions()).zip(&sources) {
            let index = model.index(slab, source);
            let network = &model.networks[index];
            let parameters = &model.parameters[ranges[index].clone()];
            let asked = architecture(&subdomain.net).network(network.frames.clone(), network.fields);
            let has_changed = subdomain.net != NetSettings::default() && subdomain.net != old.subdomains[source].net;
            if has_changed && (asked.kind != network.kind || asked.layers != network.layers) {
                return refuse(format!("`net` asks for another network in `{}` than the old run has", subdomain.name));
            }
            let before = &old.geometry.regions()[source];
            if region.bounds() == before.bounds() && region.volume() == before.volume() {
                networks.push((network.clone(), parameters.to_vec()));
            } else if network.frames.iter().any(|frame| frame.repeat.is_some()) {
                return refuse(format!("the periodic subdomain `{}` has changed its shape", subdomain.name));
            } else {
                networks.push(without_corners(network, parameters));
            }
        }
    }
    Ok(Networks { cuts: model.cuts.clone(), ..Networks::new(networks, model.scales.clone(), Vec::new()) })
}

/// The old subdomain that holds most of a new one, or else the one whose middle is nearest.
fn most_alike(problem: &Problem, subdomain: usize, old: &Problem) -> Result<usize, Error> {
    let region = &problem.geometry.regions()[subdomain];
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let probes = seamline_sampling::interior(region, PROBES, Sequence::LowDiscrepancy, rng)?;
    let likeness = |q: &usize| {
        let other = &old.geometry.regions()[*q];
        let held = (0..probes.len()).filter(|&probe| other.contains(&probes.point(probe))).count();
        held as f64 - (other.bounds().center() - region.bounds().center()).norm().atan() / 2.0
    };
    Ok((0..old.subdomains.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(0))
}

/// A network without its singular inputs, whose branch cuts might cross a region of another shape.
fn without_corners(network: &Network, parameters: &[f64]) -> (Network, Vec<f64>) {
    let mut plain = network.clone();
    let kept = network.frames.iter().map(Frame::width).sum();
    let (false, Some(Layer::Affine { inputs, outputs })) = (network.corners.is_empty(), plain.layers.first_mut())
    else {
        return (plain, parameters.to_vec());
    };
    let (weights, rest) = parameters.split_at(*inputs * *outputs);
    let parameters = weights.chunks_exact(*inputs).flat_map(|row| &row[..kept]).chain(rest).copied().collect();
    *inputs = kept;
    plain.corners.clear();
    (plain, parameters)
}
