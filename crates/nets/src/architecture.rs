//! Named architectures as layer lists, with their initial parameters.

use std::f64::consts::FRAC_PI_2;

use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

use crate::{Corner, Frame, Function, Kind, Layer, Network};

/// What a network's hidden layers are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// An MLP with `tanh`.
    Tanh,
    /// An MLP with `sin`.
    Sine,
    /// A KAN whose edges are sums of `T_m(tanh x)` for `m` from one to this degree.
    Chebyshev(usize),
    /// A KAN whose edges are sums of this many unit Gaussians, centred evenly on `[-2, 2]`.
    Rbf(usize),
}

/// A recipe for a network.
#[derive(Clone, Debug, PartialEq)]
pub struct Architecture {
    /// Dense or separable.
    pub kind: Kind,
    /// The widths of the hidden layers.
    pub hidden: Vec<usize>,
    /// MLP or KAN, and which.
    pub basis: Basis,
    /// Makes unit `j` of an MLP's first layer `sin(frequency * w.x + b)`, with `b` starting at `j pi / 2`.
    pub frequency: Option<f64>,
    /// Frequencies `f` of a fixed first map to `x`, `sin(f x)` and `cos(f x)`. They turn a KAN into a FEKAN (eq. 17).
    pub features: Vec<f64>,
    /// Singular inputs of a dense network.
    pub corners: Vec<Corner>,
}

impl Architecture {
    /// An architecture with a plain first layer.
    pub fn new(kind: Kind, hidden: Vec<usize>, basis: Basis) -> Self {
        Self { kind, hidden, basis, frequency: None, features: Vec::new(), corners: Vec::new() }
    }

    /// The network for `fields` functions of one coordinate a frame.
    pub fn network(&self, frames: Vec<Frame>, fields: usize) -> Network {
        let mut network = Network {
            kind: self.kind,
            frames,
            corners: self.corners.clone(),
            fields,
            layers: Vec::new(),
            module: None,
        };
        network.layers = self.layers(network.inputs(0).len(), fields * network.rank());
        network
    }

    /// That [network](Self::network), and its initial parameters.
    pub fn build(&self, frames: Vec<Frame>, fields: usize, rng: &mut impl Rng) -> (Network, Vec<f64>) {
        let network = self.network(frames, fields);
        let mut parameters = Vec::with_capacity(network.parameters());
        for _ in 0..network.bodies() {
            self.initialise(&network.layers, &mut parameters, rng);
        }
        (network, parameters)
    }

    fn layers(&self, inputs: usize, outputs: usize) -> Vec<Layer> {
        let mut layers = Vec::new();
        if !self.features.is_empty() {
            let waves = self.features.iter().flat_map(|&f| [Function::Sine(f), Function::Cosine(f)]);
            layers.push(Layer::Lift([Function::Linear(1.0)].into_iter().chain(waves).collect()));
        }
        for (depth, &outputs) in self.hidden.iter().chain([&outputs]).enumerate() {
            layers.extend(self.lifts_before(depth).into_iter().map(Layer::Lift));
            let inputs = layers.iter().fold(inputs, |width, layer| layer.outputs(width));
            layers.push(Layer::Affine { inputs, outputs });
        }
        layers
    }

    /// The lifts ahead of the affine map at `depth`: a KAN's basis, or the activation of an MLP's previous layer.
    fn lifts_before(&self, depth: usize) -> Vec<Vec<Function>> {
        match (self.basis, depth, self.frequency) {
            (Basis::Chebyshev(degree), ..) => {
                vec![vec![Function::Tanh], (1..=degree).map(Function::Chebyshev).collect()]
            }
            (Basis::Rbf(count), ..) => {
                let center = |m: usize| (2 * m + 1) as f64 - count as f64;
                let spacing = 2.0 / (count.max(2) - 1) as f64;
                vec![(0..count).map(|m| Function::Gaussian(center(m) * spacing)).collect()]
            }
            (_, 0, None) => Vec::new(),
            (_, 0, Some(frequency)) => vec![vec![Function::Linear(frequency)]],
            (Basis::Sine, ..) | (_, 1, Some(_)) => vec![vec![Function::Sine(1.0)]],
            (Basis::Tanh, ..) => vec![vec![Function::Tanh]],
        }
    }

    fn initialise(&self, layers: &[Layer], parameters: &mut Vec<f64>, rng: &mut impl Rng) {
        let is_kan = matches!(self.basis, Basis::Chebyshev(_) | Basis::Rbf(_));
        let mut phase_step = if self.frequency.is_some() && !is_kan { FRAC_PI_2 } else { 0.0 };
        for layer in layers {
            let Layer::Affine { inputs, outputs } = *layer else { continue };
            parameters.extend((0..inputs * outputs).map(|_| match is_kan {
                true => normal(rng) / (inputs as f64).sqrt(),
                false => truncated_normal(rng) * (2.0 / (inputs + outputs) as f64).sqrt(),
            }));
            parameters.extend((0..outputs).map(|unit| (unit % 4) as f64 * phase_step));
            phase_step = 0.0;
        }
    }
}

fn normal(rng: &mut impl Rng) -> f64 {
    StandardNormal.sample(rng)
}

/// A normal cut at two deviations and rescaled to unit variance, as in JAX's Glorot initialiser.
fn truncated_normal(rng: &mut impl Rng) -> f64 {
    const DEVIATION_AFTER_CUT: f64 = 0.879_625_661_034_239_8;
    loop {
        let x = normal(rng);
        if x.abs() < 2.0 {
            return x / DEVIATION_AFTER_CUT;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn build(architecture: &Architecture, dimension: usize) -> (Network, Vec<f64>) {
        let built = architecture.build(vec![Frame::IDENTITY; dimension], 1, &mut ChaCha8Rng::seed_from_u64(1));
        assert!(built.0.is_consistent());
        assert_eq!(built.0.parameters(), built.1.len());
        built
    }

    /// The paper's 800 and 818 a body, less the second bias of each output.
    #[test]
    fn fekan_bodies_have_the_papers_sizes() {
        for (basis, width, expected) in [(Basis::Chebyshev(2), 13, 800 - 36), (Basis::Rbf(5), 7, 818 - 24)] {
            let plain = Architecture::new(Kind::Separable { rank: 10 }, vec![width; 2], basis);
            let (network, _) = build(&Architecture { features: vec![1.0, 2.0], ..plain }, 3);
            assert_eq!(network.body_parameters(0).len(), expected);
        }
    }

    #[test]
    fn gaussians_are_centred_evenly() {
        let (network, _) = build(&Architecture::new(Kind::Dense, vec![3], Basis::Rbf(5)), 1);
        assert_eq!(network.layers[0], Layer::Lift([-2.0, -1.0, 0.0, 1.0, 2.0].map(Function::Gaussian).to_vec()));
    }

    #[test]
    fn glorot_weights_have_variance_two_over_the_fans() {
        let (_, parameters) = build(&Architecture::new(Kind::Dense, vec![100, 300], Basis::Tanh), 1);
        let variance = parameters[200..30_200].iter().map(|w| w * w).sum::<f64>() / 30_000.0;
        assert!((variance * 200.0 - 1.0).abs() < 0.03, "{variance}");
    }
}
