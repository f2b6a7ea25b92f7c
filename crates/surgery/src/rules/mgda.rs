//! MGDA (Désidéri 2012, "Multiple-gradient descent algorithm (MGDA) for multiobjective
//! optimization"): the shortest vector in the convex hull of the gradients.

use super::least_distance::LeastDistance;
use crate::{Gram, Rule};

pub(crate) struct Mgda;

impl Rule for Mgda {
    /// That vector points along the shortest `z` whose dot product with every gradient is at least
    /// a constant, so its weights are in the proportions of that problem's multipliers.
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        let shortest = gram.shortest_norm();
        let bound = |row: usize| shortest / gram.norms()[row].max(shortest);
        let mut solver = LeastDistance::new(gram);
        let (multipliers, reach) = solver.solve(bound);
        for row in gram.nonzero() {
            weights[row] = multipliers[row] * bound(row) / reach;
        }
    }
}
