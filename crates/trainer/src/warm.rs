//! Models to start from that have learnt something already: the slab before, or a run of a similar problem.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_nets::{Frame, Layer, Network};
use seamline_pde_zoo::{NetSettings, Problem, Unknown};
use seamline_sampling::Sequence;

use crate::trainer::Trainer;
use crate::{Error, Model, Run, configured};

/// The points of a subdomain that decide which of an old run's it is most like.
const PROBES: usize = 64;

/// A model for the trainer's slab, if there is anything to start from.
pub(crate) fn start(trainer: &Trainer) -> Option<Model> {
    let mut model = trainer.start.as_ref().map(|seed| at_stage(trainer, seed)).or(trainer.stage.past.clone())?;
    let time = trainer.stage.dimension();
    for subdomain in (0..model.networks.len()).filter(|_| trainer.problem.is_causal()) {
        let range = model.range(subdomain);
        model.networks[subdomain].reframe(&mut model.parameters[range], time, trainer.frames(subdomain)[time]);
    }
    Some(model)
}

/// The slab of a seed that holds the middle of the trainer's, with the trainer's unknowns.
fn at_stage(trainer: &Trainer, seed: &Model) -> Model {
    let middle = trainer.stage.span.map_or(0.0, |[first, last]| (first + last) / 2.0);
    let slab = seed.slab(seed.cuts.partition_point(|&cut| cut < middle));
    let networks =
        (0..slab.networks.len()).map(|q| (slab.networks[q].clone(), slab.parameters[slab.range(q)].to_vec()));
    Model::new(networks, slab.scales.clone(), trainer.stage.unknowns.clone())
}

/// An old run's networks, one for each of a problem's subdomains in each of the old slabs. The problem's unknowns start
/// at the old run's values where it has them.
pub(crate) fn seed(problem: &mut Problem, Run { problem: old, solution }: &Run) -> Result<Model, Error> {
    let refuse = |cause: String| Err(Error::UnlikeRun(cause));
    let shape = |problem: &Problem| (problem.variables(), problem.fields.clone(), problem.periodic.clone());
    if shape(problem) != shape(old) {
        return refuse("the coordinates, the time, the fields and what is periodic must be the same".to_owned());
    }
    let (model, count) = (&solution.model, old.subdomains.len());
    let sources: Vec<usize> =
        (0..problem.subdomains.len()).map(|q| most_alike(problem, q, old)).collect::<Result<_, _>>()?;
    let mut networks = Vec::new();
    for (slab, (q, &source)) in (0..model.slabs()).flat_map(|slab| sources.iter().enumerate().map(move |q| (slab, q))) {
        let (index, subdomain) = (slab * count + source, &problem.subdomains[q]);
        let (network, parameters) = (&model.networks[index], &model.parameters[model.range(index)]);
        let asked = configured::architecture(&subdomain.net).network(network.frames.clone(), network.fields);
        let has_changed = subdomain.net != NetSettings::default() && subdomain.net != old.subdomains[source].net;
        if has_changed && (asked.kind, &asked.layers) != (network.kind, &network.layers) {
            return refuse(format!("`net` asks for another network in `{}` than the old run has", subdomain.name));
        }
        let [region, before] = [&problem.geometry.regions()[q], &old.geometry.regions()[source]];
        let is_same = (region.bounds(), region.volume()) == (before.bounds(), before.volume());
        if !is_same && network.frames.iter().any(|frame| frame.repeat.is_some()) {
            return refuse(format!("the periodic subdomain `{}` has changed its shape", subdomain.name));
        }
        networks.push(if is_same {
            (network.clone(), parameters.to_vec())
        } else {
            without_corners(network, parameters)
        });
    }
    for Unknown { name, start, min, max } in &mut problem.unknowns {
        let is_inside = |value: &f64| min.is_none_or(|min| *value > min) && max.is_none_or(|max| *value < max);
        let found = solution.summary.unknowns.iter().find(|estimate| estimate.name == *name);
        *start = found.map(|estimate| estimate.value).filter(is_inside).unwrap_or(*start);
    }
    Ok(Model { cuts: model.cuts.clone(), ..Model::new(networks, model.scales.clone(), Vec::new()) })
}

/// The old subdomain that holds most of a new one, or else the one whose middle is nearest.
fn most_alike(problem: &Problem, subdomain: usize, old: &Problem) -> Result<usize, Error> {
    let (region, rng) = (&problem.geometry.regions()[subdomain], &mut ChaCha8Rng::seed_from_u64(0));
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
    let (mut plain, kept) = (network.clone(), network.frames.iter().map(Frame::width).sum());
    let (false, Some(Layer::Affine { inputs, outputs })) = (network.corners.is_empty(), plain.layers.first_mut())
    else {
        return (plain, parameters.to_vec());
    };
    let (weights, rest) = parameters.split_at(*inputs * *outputs);
    let parameters = weights.chunks_exact(*inputs).flat_map(|row| &row[..kept]).chain(rest).copied().collect();
    (*inputs, plain.corners) = (kept, Vec::new());
    (plain, parameters)
}
