//! The forward pass of a stack of bodies. Each channel of a jet is a tensor `[body][point][row]`.

use seamline_expr::{Expr, Var};
use seamline_nets::{ChainTerm, Function, Jet, Layer, Network};
use tch::{TchError, Tensor};

use super::Place;
use super::code::Code;
use super::copies::{Origin, Requests};
use super::pointwise::Programs;
use super::stack::{Selection, all_alike, padded};

/// For each affine layer that forward passes went through, the input and the output in each channel.
pub(super) type Trace = Vec<Vec<(Tensor, Tensor)>>;

/// One body at some points, before it joins a stack.
pub(super) struct Plan<'a> {
    pub(super) origin: Origin,
    layers: &'a [Layer],
    /// For each layer, code from the input's channels to the output's, function by function. That of an affine
    /// layer is empty.
    lifts: Vec<Code>,
    channels: usize,
    /// The inputs' jets, channel by channel.
    seeds: Vec<Vec<f64>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(network: &'a Network, origin: Origin, jet: &Jet, seeds: Vec<Vec<f64>>) -> Self {
        let code = |layer: &Layer| match layer {
            Layer::Affine { .. } => Code::new(&[]),
            Layer::Lift(functions) => Code::new(&Vec::from_iter(functions.iter().flat_map(|&f| lift(f, jet)))),
        };
        let lifts = network.layers.iter().map(code).collect();
        Self { origin, layers: &network.layers, lifts, channels: jet.channels().len(), seeds }
    }

    pub(super) fn points(&self) -> usize {
        self.seeds[0].len()
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.layers, self.channels) == (other.layers, other.channels)
            && all_alike(&self.lifts, &other.lifts, Code::is_like)
    }
}

enum Step {
    /// The indices of two leaves.
    Affine {
        weights: usize,
        bias: usize,
    },
    Lift(Programs),
}

pub(super) struct Bodies {
    seeds: Vec<Tensor>,
    steps: Vec<Step>,
}

impl Bodies {
    /// A stack of like bodies, of which the first has the most points.
    pub(super) fn new(plans: &[&Plan], requests: &mut Requests, place: Place) -> Result<Self, TchError> {
        let (first, origins) = (plans[0], Vec::from_iter(plans.iter().map(|plan| plan.origin)));
        let (mut steps, mut offset) = (Vec::new(), 0);
        for (index, layer) in first.layers.iter().enumerate() {
            steps.push(match *layer {
                Layer::Affine { inputs, outputs } => Step::Affine {
                    weights: requests.add(&origins, offset, outputs, inputs),
                    bias: requests.add(&origins, offset + inputs * outputs, outputs, 1),
                },
                Layer::Lift(_) => {
                    Step::Lift(Programs::new(&Vec::from_iter(plans.iter().map(|plan| &plan.lifts[index])), 3, place)?)
                }
            });
            offset += layer.parameters();
        }
        let (points, width) = (first.points(), first.seeds.len() / first.channels);
        let seed = |channel: usize| {
            let mut values = Vec::new();
            for columns in plans.iter().map(|plan| &plan.seeds[channel * width..][..width]) {
                values.extend((0..points).flat_map(|point| columns.iter().map(move |column| padded(column, point))));
            }
            place.upload(&values)?.f_view([plans.len(), points, width].map(|size| size as i64))
        };
        Ok(Self { seeds: (0..first.channels).map(seed).collect::<Result<_, _>>()?, steps })
    }

    /// The output's channels.
    pub(super) fn forward(
        &self,
        leaves: &[Tensor],
        selection: &Selection,
        mut trace: Option<&mut Trace>,
    ) -> Result<Vec<Tensor>, TchError> {
        let mut channels = selection.of_each(&self.seeds)?;
        for step in &self.steps {
            channels = match *step {
                Step::Lift(ref lift) => self.join(lift.run(&[], &channels, selection)?)?,
                Step::Affine { weights, bias } => {
                    let (weights, bias) = (selection.of(&leaves[weights])?, selection.of(&leaves[bias])?);
                    let linear = |(channel, jet): (usize, &Tensor)| match channel {
                        0 => bias.f_baddbmm(jet, &weights, 1, 1),
                        _ => jet.f_bmm(&weights),
                    };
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
    fn join(&self, outputs: Vec<Tensor>) -> Result<Vec<Tensor>, TchError> {
        let channels = self.seeds.len();
        if outputs.len() == channels {
            return Ok(outputs);
        }
        let functions = |channel| Vec::from_iter(outputs.iter().skip(channel).step_by(channels));
        (0..channels).map(|channel| Tensor::f_cat(&functions(channel), 2)).collect()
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
