//! The union of the points at which grids need one body, so that it is evaluated once a step.

use std::collections::HashMap;

use seamline_nets::{Jet, Network};

use super::evaluate_along;

/// Distinct coordinates along one axis, in the order in which they were first asked for.
#[derive(Clone, Default)]
pub(crate) struct AxisPoints {
    pub(crate) points: Vec<f64>,
    /// The highest derivative that any grid needs.
    pub(crate) order: usize,
    index: HashMap<u64, usize>,
}

impl AxisPoints {
    /// Asks for the derivative of `order` at `points`, and gives the place of each in the union.
    pub(crate) fn request(&mut self, points: &[f64], order: usize) -> Vec<usize> {
        self.order = self.order.max(order);
        let place = |&x: &f64| {
            *self.index.entry(x.to_bits()).or_insert_with(|| {
                self.points.push(x);
                self.points.len() - 1
            })
        };
        points.iter().map(place).collect()
    }

    /// The input of a separable network's body at these points, and each of its derivatives.
    pub(crate) fn seeds(&self, network: &Network, axis: usize) -> Vec<Vec<f64>> {
        evaluate_along(&Jet::along(axis, self.order).of(&network.inputs(axis)), &self.points)
    }
}
