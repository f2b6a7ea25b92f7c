//! Which channels each body carries at scattered points, and how inputs are read from them.

use seamline_expr::Partial;
use seamline_nets::{Jet, Network, Operator};

use super::Input;

/// `coefficient` times the sum over the rank of the product of one channel of each body.
pub(crate) struct Product {
    pub(crate) input: usize,
    pub(crate) field: usize,
    pub(crate) coefficient: f64,
    pub(crate) channels: Vec<usize>,
}

/// How the inputs on one side come from its network: each is the sum of its products.
pub(crate) struct Reading {
    /// One jet a body.
    pub(crate) jets: Vec<Jet>,
    pub(crate) products: Vec<Product>,
}

impl Reading {
    pub(crate) fn new(network: &Network, side: usize, inputs: &[Input]) -> Self {
        let own = || inputs.iter().enumerate().filter(|(_, input)| input.side == side);
        let mut products = Vec::new();
        let mut push = |input: usize, coefficient, channels| {
            products.push(Product { input, field: inputs[input].field, coefficient, channels });
        };
        if network.bodies() == 1 {
            let jet = Jet::covering(&own().map(|(_, input)| input.operator.clone()).collect::<Vec<Operator>>());
            for (index, input) in own() {
                jet.expand(&input.operator).into_iter().for_each(|(channel, c)| push(index, c, vec![channel]));
            }
            return Self { jets: vec![jet], products };
        }
        let orders = |partial: Partial| partial.0[..network.bodies()].iter().map(|&order| order.into()).collect();
        for (index, input) in own() {
            input.operator.0.iter().for_each(|&(partial, c)| push(index, c, orders(partial)));
        }
        let jet = |axis: usize| Jet::along(axis, products.iter().map(|p| p.channels[axis]).max().unwrap_or(0));
        Self { jets: (0..network.bodies()).map(jet).collect(), products }
    }
}
