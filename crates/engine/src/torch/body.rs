//! A body's forward pass on tensors of jets, shaped `[channel][point][row]`.

use seamline_expr::{Expr, Program, Var};
use seamline_nets::{ChainTerm, Function, Jet, Layer, Network};
use tch::Tensor;

use super::{Place, pointwise};
use crate::Error;

/// Each weight matrix and bias as its own leaf of autograd, by network and body.
pub(super) struct Leaves(Vec<Vec<Vec<Tensor>>>);

impl Leaves {
    /// Views of the flat `parameters`.
    pub(super) fn new(networks: &[Network], parameters: &Tensor) -> Result<Self, Error> {
        let mut at = 0;
        let mut body = |layers: &[Layer]| {
            let mut leaves = Vec::new();
            for layer in layers {
                let &Layer::Affine { inputs, outputs } = layer else { continue };
                let (inputs, outputs) = (inputs as i64, outputs as i64);
                leaves.push(parameters.f_as_strided([outputs, inputs], [inputs, 1], at)?.f_set_requires_grad(true)?);
                leaves.push(parameters.f_narrow(0, at + inputs * outputs, outputs)?.f_set_requires_grad(true)?);
                at += (inputs + 1) * outputs;
            }
            Ok(leaves)
        };
        let network = |network: &Network| (0..network.bodies()).map(|_| body(&network.layers)).collect();
        Ok(Self(networks.iter().map(network).collect::<Result<_, Error>>()?))
    }

    pub(super) fn body(&self, network: usize, body: usize) -> &[Tensor] {
        &self.0[network][body]
    }

    /// In the order of the network's parameters.
    pub(super) fn network(&self, network: usize) -> impl Iterator<Item = &Tensor> {
        self.0[network].iter().flatten()
    }
}

/// For each affine layer that forward passes went through, the input and the output in each channel.
pub(super) type Trace = Vec<Vec<(Tensor, Tensor)>>;

pub(super) struct Body {
    /// `None` for an affine layer. For a lift, a program from the input's channels to the output's, function by function.
    layers: Vec<Option<Program>>,
    channels: usize,
}

impl Body {
    pub(super) fn new(network: &Network, jet: &Jet) -> Self {
        let layer = |layer: &Layer| match layer {
            Layer::Affine { .. } => None,
            Layer::Lift(functions) => Some(Program::new(&Vec::from_iter(functions.iter().flat_map(|&f| lift(f, jet))))),
        };
        Self { layers: network.layers.iter().map(layer).collect(), channels: jet.channels().len() }
    }

    /// The output's channels, each `[point][row]`.
    pub(super) fn forward(
        &self,
        leaves: &[Tensor],
        seeds: &Tensor,
        mut trace: Option<&mut Trace>,
    ) -> Result<Vec<Tensor>, Error> {
        let place = Place(seeds.f_kind()?, seeds.device());
        let (mut channels, mut leaves) = (seeds.f_unbind(0)?, leaves.chunks_exact(2));
        for layer in &self.layers {
            channels = match layer {
                Some(lift) => self.join(pointwise::run(lift, &[], &channels, place)?)?,
                None => {
                    let [weights, bias] = leaves.next().expect("each affine layer has its leaves") else {
                        unreachable!()
                    };
                    let linear =
                        |(channel, jet): (usize, &Tensor)| jet.f_linear(weights, (channel == 0).then_some(bias));
                    let outputs: Vec<Tensor> = channels.iter().enumerate().map(linear).collect::<Result<_, _>>()?;
                    if let Some(trace) = &mut trace {
                        trace.push(channels.into_iter().zip(outputs.iter().map(Tensor::shallow_clone)).collect());
                    }
                    outputs
                }
            };
        }
        Ok(channels)
    }

    /// Puts the functions of a lift side by side in each channel.
    fn join(&self, outputs: Vec<Tensor>) -> Result<Vec<Tensor>, Error> {
        if outputs.len() == self.channels {
            return Ok(outputs);
        }
        let functions = |channel| Vec::from_iter(outputs.iter().skip(channel).step_by(self.channels));
        (0..self.channels).map(|channel| Ok(Tensor::f_cat(&functions(channel), 1)?)).collect()
    }
}

/// The channels of `function(z)` as formulas, in which column `c` is channel `c` of `z`.
fn lift(function: Function, jet: &Jet) -> Vec<Expr> {
    let (channel, value) = (|index| Expr::var(Var::Column(index)), Var::Column(0));
    let slopes = std::iter::successors(Some(function.formula(&channel(0))), |slope| Some(slope.derivative(value)));
    let slopes: Vec<Expr> = slopes.take(jet.order(jet.channels().len()) + 1).collect();
    let product = |term: &ChainTerm| term.factors.iter().fold(Expr::constant(term.coefficient), |p, &f| p * channel(f));
    let output = |index| {
        let rule = jet.chain_rule(index);
        let with_slope = |order| rule.iter().filter(|term| term.factors.len() == order).map(product).sum::<Expr>();
        slopes.iter().enumerate().map(|(order, slope)| slope * with_slope(order)).sum()
    };
    (0..jet.channels().len()).map(output).collect()
}
