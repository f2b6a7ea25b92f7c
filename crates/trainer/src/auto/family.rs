//! The kinds of network that the search tries, at each size.

use std::f64::consts::PI;

use rand::{Rng, RngExt};
use seamline_collocation::{Stream, architecture};
use seamline_model::Networks;
use seamline_nets::{Architecture, Basis, Function, Kind, Layer, Network};
use seamline_pde_zoo::{NetKind, NetSettings, Problem};
use serde::{Deserialize, Serialize};

use crate::discretisation::Discretisation;

/// The level of the largest networks, which have about 4,000 parameters.
const TOP_LEVEL: usize = 4;

/// The family and the sizes of a candidate's networks, from which wider ones are built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FamilyLevels {
    pub(super) family: Family,
    /// The size of each subdomain's network.
    pub(super) levels: Vec<usize>,
}

impl FamilyLevels {
    /// The family and the levels whose networks have as many layers and units as a model's, if there are any.
    pub(super) fn of(discretisation: &Discretisation, model: &Networks) -> Option<Self> {
        let rng = &mut discretisation.rng(Stream::Parameters);
        Family::candidates(discretisation.problem()).into_iter().find_map(|family| {
            let level =
                |(q, old)| (0..=TOP_LEVEL).find(|&level| family.build(discretisation, q, level, rng).0.follow(old));
            Some(Self { family, levels: model.networks.iter().enumerate().map(level).collect::<Option<_>>()? })
        })
    }
}

/// A kind of network that comes in several sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Family {
    /// Three tanh layers, with inputs for corners and holes. It suits fronts, layers and singularities.
    Deep,
    /// One layer of sines on each axis. It suits oscillations and solutions of low rank.
    Separable,
    /// One layer of plane waves. It suits oscillations in every direction.
    Waves,
}

/// Whether a subdomain's settings give more than the kind of its network. The search then builds it as they say.
fn is_spelt_out(settings: &NetSettings) -> bool {
    *settings != NetSettings { kind: settings.kind, ..NetSettings::default() }
}

impl Family {
    /// The families that suit a problem and its `net` settings. The first is always the deep one.
    pub(super) fn candidates(problem: &Problem) -> Vec<Self> {
        let settings = || problem.subdomains.iter().map(|subdomain| &subdomain.net);
        let all = [Self::Deep, Self::Separable, Self::Waves].into_iter().filter(|family| match family {
            Self::Deep => true,
            Self::Separable => problem.variables().len() > 1 && settings().any(|net| *net == NetSettings::default()),
            Self::Waves => settings().any(|net| !is_spelt_out(net) && net.kind != Some(NetKind::Separable)),
        });
        all.collect()
    }

    pub(super) fn can_grow(problem: &Problem, subdomain: usize, level: usize) -> bool {
        level < TOP_LEVEL && !is_spelt_out(&problem.subdomains[subdomain].net)
    }

    /// A subdomain's network and its initial parameters. Each level has about twice as many as the one below.
    pub(super) fn build(
        self,
        discretisation: &Discretisation,
        subdomain: usize,
        level: usize,
        rng: &mut impl Rng,
    ) -> (Network, Vec<f64>) {
        let problem = discretisation.problem();
        let frames = discretisation.slab.frames(subdomain);
        let settings = &problem.subdomains[subdomain].net;
        if is_spelt_out(settings) {
            return architecture(settings).build(frames, problem.fields.len(), rng);
        }
        let family = match (settings.kind, self) {
            (Some(NetKind::Separable), _) => Self::Separable,
            (Some(NetKind::Dense), Self::Separable) => Self::Deep,
            _ => self,
        };
        let widened = |width: f64| (width * 2f64.powi(level as i32).sqrt()).round() as usize;
        let architecture = match family {
            Self::Deep => Architecture {
                // Mild corners matter only once the rest is accurate.
                corners: discretisation.corners.inputs(problem, subdomain, level >= 2),
                ..Architecture::new(Kind::Dense, vec![widened(10.0); 3], Basis::Tanh)
            },
            Self::Separable => {
                Architecture::new(Kind::Separable { rank: widened(4.0) }, vec![widened(20.0)], Basis::Sine)
            }
            Self::Waves => Architecture::new(Kind::Dense, vec![64 << level], Basis::Sine),
        };
        let (mut network, mut parameters) = architecture.build(frames, problem.fields.len(), rng);
        let local = &discretisation.scales.subdomains[subdomain];
        family.initialise(&network, &mut parameters, &local.wavenumbers, rng);
        // Where the field hardly varies, all but the last bias must have that much less effect.
        if local.variation < 0.5 && network.kind == Kind::Dense {
            network.layers.insert(network.layers.len() - 1, Layer::Lift(vec![Function::Linear(local.variation)]));
        }
        (network, parameters)
    }

    /// Spreads the first layer over the wavenumbers that the data call for, and starts the output small.
    fn initialise(self, network: &Network, parameters: &mut [f64], wavenumbers: &[f64], rng: &mut impl Rng) {
        let is_deep = self == Self::Deep;
        let least_weight = if is_deep { 2.0 } else { 3.0 };
        let wavenumber_share = if is_deep { 0.25 } else { 1.2 };
        let largest_bias = if is_deep { 1.0 } else { PI };
        let (&Layer::Affine { inputs, outputs }, Some(last)) = (&network.layers[0], network.layers.last()) else {
            unreachable!("an MLP starts with an affine layer")
        };
        for body in 0..network.bodies() {
            let (weights, biases) = parameters[network.body_parameters(body)].split_at_mut(inputs * outputs);
            for (row, bias) in weights.chunks_exact_mut(inputs).zip(biases) {
                // Singular inputs start unused, which is right where the solution turns out smooth.
                row.fill(0.0);
                let axes = network.axes(body).flat_map(|axis| std::iter::repeat_n(axis, network.frames[axis].width()));
                for (weight, axis) in row.iter_mut().zip(axes) {
                    *weight = (least_weight + wavenumber_share * wavenumbers[axis] / network.frames[axis].scale)
                        * rng.random_range(-1.0..1.0);
                }
                *bias = largest_bias * rng.random_range(-1.0..1.0);
            }
        }
        parameters[network.body_parameters(0)]
            .iter_mut()
            .rev()
            .take(last.parameters())
            .for_each(|weight| *weight *= 0.1);
    }
}
