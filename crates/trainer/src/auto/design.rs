//! The networks that the default solver tries, at each size.

use std::f64::consts::PI;

use rand::{Rng, RngExt};
use seamline_nets::{Architecture, Basis, Kind, Layer, Network};

use super::knob;
use crate::trainer::Trainer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Deep,
    Waves,
    Separable,
}

impl Family {
    pub(super) fn build(
        self,
        trainer: &Trainer,
        subdomain: usize,
        level: i32,
        rng: &mut impl Rng,
    ) -> (Network, Vec<f64>) {
        let problem = trainer.problem;
        let (frames, region) = (trainer.frames(subdomain), &problem.geometry.regions()[subdomain]);
        let bands =
            Vec::from_iter(frames.iter().zip(&trainer.scales.wavenumbers[subdomain]).map(|(frame, k)| k / frame.scale));
        let size = 2f64.powi(level);
        let root = |base: f64| (base * size.sqrt()).round() as usize;
        let mut architecture = match self {
            Self::Deep => {
                let basis = if knob("SINE", 0.0) > 0.0 { Basis::Sine } else { Basis::Tanh };
                Architecture::new(Kind::Dense, vec![root(knob("W", 10.0)); knob("DEPTH", 3.0) as usize], basis)
            }
            Self::Waves => Architecture::new(Kind::Dense, vec![(64.0 * size) as usize], Basis::Sine),
            Self::Separable => Architecture::new(
                Kind::Separable { rank: root(knob("RANK", 4.0)) },
                vec![root(knob("SW", 20.0))],
                Basis::Sine,
            ),
        };
        if self == Self::Deep {
            architecture.corners = trainer.corners.inputs(region, knob("WEAK", 1.9));
            architecture.frequency = (knob("FIRST", 0.0) > 0.0).then_some(1.0);
        }
        let (network, mut parameters) = architecture.build(frames, problem.fields.len(), rng);
        for body in 0..network.bodies() {
            let mut rest = &mut parameters[network.body_parameters(body)];
            let affines = Vec::from_iter(network.layers.iter().filter(|layer| matches!(layer, Layer::Affine { .. })));
            for (depth, layer) in affines.iter().enumerate() {
                let &&Layer::Affine { inputs, outputs } = layer else { continue };
                let (weights, biases) =
                    rest.split_off_mut(..layer.parameters()).unwrap().split_at_mut(inputs * outputs);
                if depth == 0 {
                    for (row, bias) in weights.chunks_exact_mut(inputs).zip(biases) {
                        row.iter_mut().for_each(|weight| *weight *= knob("FEAT", 0.0));
                        for (weight, axis) in row.iter_mut().zip(network.axes(body)) {
                            let band = if self == Self::Deep {
                                knob("DB", 1.0) + knob("DK", 0.25) * bands[axis]
                            } else {
                                knob("WB", 3.0) + 1.2 * bands[axis]
                            };
                            *weight = band * rng.random_range(-1.0..1.0);
                        }
                        *bias = rng.random_range(-1.0..1.0) * if self == Self::Deep { knob("BIAS", 1.0) } else { PI };
                    }
                } else if depth + 1 == affines.len() && body == 0 {
                    weights.iter_mut().for_each(|weight| *weight *= knob("LAST", 0.1));
                }
            }
        }
        (network, parameters)
    }
}
