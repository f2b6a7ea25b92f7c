//! Carries what a network has learnt into a wider one, or into other frames.

use crate::{Frame, Layer, Network};

impl Network {
    /// Takes over the frames and the fixed functions of a narrower network, if this one could then
    /// [imitate](Self::imitate) it, and says whether it could.
    pub fn follow(&mut self, narrow: &Self) -> bool {
        let holds = |layers| match layers {
            (&Layer::Affine { inputs, outputs }, &Layer::Affine { inputs: fewer, outputs: narrower }) => {
                inputs >= fewer && outputs >= narrower
            }
            (Layer::Lift(own), Layer::Lift(other)) => own.len() == 1 && other.len() == 1,
            _ => false,
        };
        let fits = (self.bodies(), self.layers.len()) == (narrow.bodies(), narrow.layers.len())
            && self.corners.starts_with(&narrow.corners)
            && self.layers.iter().zip(&narrow.layers).all(holds);
        if fits {
            self.frames.clone_from(&narrow.frames);
            let lifts = self.layers.iter_mut().zip(&narrow.layers).filter(|(own, _)| matches!(own, Layer::Lift(_)));
            lifts.for_each(|(own, other)| own.clone_from(other));
        }
        fits
    }

    /// Changes the frame of an axis that does not repeat, and the `parameters` so that the function stays the same.
    /// A network that does not start with an affine layer keeps its frame.
    pub fn reframe(&mut self, parameters: &mut [f64], axis: usize, frame: Frame) {
        let Some(&Layer::Affine { inputs, outputs }) = self.layers.first() else { return };
        let body = if self.bodies() > 1 { axis } else { 0 };
        let column: usize = self.frames[self.axes(body).start..axis].iter().map(Frame::width).sum();
        let (weights, biases) = parameters[self.body_parameters(body)].split_at_mut(inputs * outputs);
        let old = std::mem::replace(&mut self.frames[axis], frame);
        for (row, bias) in weights.chunks_exact_mut(inputs).zip(biases) {
            *bias += row[column] * (frame.center - old.center) * old.scale;
            row[column] *= old.scale / frame.scale;
        }
    }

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
