//! Carries what a network has learnt into a wider one.

use crate::{Layer, Network};

impl Network {
    /// Overwrites this network's `parameters` so that it computes what `narrow` does with `learnt`.
    ///
    /// Both are MLPs of one kind and depth, and this one has at least the inputs, units and rank of the other.
    /// New units keep their incoming weights, and start with no effect.
    pub fn imitate(&self, parameters: &mut [f64], narrow: &Self, learnt: &[f64]) {
        for body in 0..self.bodies() {
            let (mut to, mut from) =
                (&mut parameters[self.body_parameters(body)], &learnt[narrow.body_parameters(body)]);
            for (depth, layers) in self.layers.iter().zip(&narrow.layers).enumerate() {
                let (&Layer::Affine { inputs, outputs }, &Layer::Affine { inputs: old_inputs, outputs: old_outputs }) =
                    layers
                else {
                    continue;
                };
                let (weights, biases) =
                    to.split_off_mut(..layers.0.parameters()).unwrap_or_default().split_at_mut(inputs * outputs);
                let (old_weights, old_biases) =
                    from.split_off(..layers.1.parameters()).unwrap_or_default().split_at(old_inputs * old_outputs);
                let is_last = depth + 1 == self.layers.len();
                for (unit, (row, bias)) in weights.chunks_exact_mut(inputs).zip(biases).enumerate() {
                    let (field, product) = (unit / self.rank(), unit % self.rank());
                    let old = match is_last {
                        true => (product < narrow.rank()).then(|| field * narrow.rank() + product),
                        false => (unit < old_outputs).then_some(unit),
                    };
                    // A new product vanishes if its first factor does.
                    if old.is_some() || (is_last && body == 0) {
                        row.fill(0.0);
                        *bias = old.map_or(0.0, |old| old_biases[old]);
                    }
                    if let Some(old) = old {
                        row[..old_inputs].copy_from_slice(&old_weights[old * old_inputs..][..old_inputs]);
                    }
                }
            }
        }
    }
}
