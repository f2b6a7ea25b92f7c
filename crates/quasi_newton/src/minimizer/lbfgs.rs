//! Limited-memory BFGS (Nocedal and Wright, "Numerical Optimization", Algorithm 7.4).
//!
//! The two-loop recursion runs on the dot products of the pairs, not on the vectors. That leaves two passes over the
//! history, which threads can share: one for the new dot products, and one to combine the pairs into the direction.

use seamline_communicator::Ranks;

use super::history::{History, Products};
use super::inverse_hessian::{InverseHessian, Secant};
use crate::{Error, State};

/// The latest pairs of `s` and `y`, in a ring of slots.
pub(super) struct Lbfgs {
    ranks: Ranks,
    memory: usize,
    /// The pairs since the last reset, forgotten ones included.
    updates: usize,
    history: History,
    /// Row `j` has `[s'y, y'y]` of each slot with the `y` of slot `j`. Of a newer slot than `j`, `s'y` is zero.
    gram: Vec<[f64; 2]>,
    /// Of each slot with the gradient, and with the newest `y`.
    products: Vec<Products>,
    /// Of each slot's `s` and `y` in the direction.
    multiples: Vec<[f64; 2]>,
}

impl Lbfgs {
    /// The size of the pairs and their dot products. It saturates.
    pub(super) fn bytes(memory: usize, n: usize) -> u64 {
        (n.saturating_add(memory) as u64).saturating_mul(size_of::<[f64; 2]>() as u64).saturating_mul(memory as u64)
    }

    pub(super) fn new(memory: usize, n: usize, ranks: Ranks) -> Self {
        Self {
            ranks,
            memory,
            updates: 0,
            history: History::new(memory, n),
            gram: vec![[0.0; 2]; memory * memory],
            products: vec![Products::default(); memory],
            multiples: vec![[0.0; 2]; memory],
        }
    }

    fn filled(&self) -> usize {
        self.updates.min(self.memory)
    }

    fn multiply(&mut self, a: &[f64], b: &[f64]) {
        let filled = self.filled();
        self.history.multiply(a, b, &mut self.products[..filled]);
        self.ranks.sum(self.products[..filled].as_flattened_mut().as_flattened_mut());
    }

    /// Sets `direction` to `-H gradient`, from the gradient's `products`.
    fn recurse(&mut self, gradient: &[f64], direction: &mut [f64]) {
        let (memory, filled) = (self.memory, self.filled());
        let oldest = self.updates % filled.max(1);
        let oldest_first = (oldest..filled).chain(0..oldest);
        let row = |slot: usize| &self.gram[slot * memory..][..filled];
        let (products, multiples) = (&mut self.products[..filled], &mut self.multiples[..filled]);

        // The first loop takes each alpha y from the gradient, and so from the gradient's products.
        for slot in oldest_first.clone().rev() {
            let alpha = products[slot][0][0] / row(slot)[slot][0];
            multiples[slot] = [0.0, alpha];
            for ([[sg, yg], _], [sy, yy]) in products.iter_mut().zip(row(slot)) {
                (*sg, *yg) = (*sg - alpha * sy, *yg - alpha * yy);
            }
        }
        // The recursion starts from this multiple of the identity (equation 7.20).
        let scale = oldest_first.clone().next_back().map_or(1.0, |slot| row(slot)[slot][0] / row(slot)[slot][1]);
        for slot in oldest_first {
            let from_older: f64 = multiples.iter().zip(row(slot)).map(|([of_s, _], [sy, _])| of_s * sy).sum();
            let (alpha, beta) = (multiples[slot][1], (scale * products[slot][0][1] - from_older) / row(slot)[slot][0]);
            multiples[slot] = [beta - alpha, scale * alpha];
        }
        self.history.combine(-scale, gradient, multiples, direction);
    }
}

impl InverseHessian for Lbfgs {
    fn reset(&mut self) {
        self.updates = 0;
    }

    fn descend(&mut self, gradient: &[f64], direction: &mut [f64]) {
        self.multiply(gradient, gradient);
        self.recurse(gradient, direction);
    }

    fn update(&mut self, secant: &Secant, gradient: &[f64], direction: &mut [f64]) {
        let (memory, newest) = (self.memory, self.updates % self.memory);
        self.updates += 1;
        let filled = self.filled();
        self.history.store(newest, secant.s, secant.y);
        self.multiply(gradient, secant.y);
        for (slot, &[_, [sy, yy]]) in self.products[..filled].iter().enumerate() {
            self.gram[newest * memory + slot] = [sy, yy];
            self.gram[slot * memory + newest] = [0.0, yy];
        }
        // This sum of it is the one known to be positive.
        self.gram[newest * memory + newest][0] = secant.curvature;
        self.recurse(gradient, direction);
    }

    fn save<'a>(&'a self, state: State<'a>) -> State<'a> {
        state
            .with_count("updates", self.updates as u64)
            .with_array("history", self.history.entries())
            .with_array("gram", self.gram.as_flattened())
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.updates = state.count("updates")? as usize;
        state.copy_to("history", self.history.entries_mut());
        state.copy_to("gram", self.gram.as_flattened_mut());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    fn times_h(pairs: &[(DVector<f64>, DVector<f64>)], scale: f64, vector: &DVector<f64>) -> DVector<f64> {
        let Some(((s, y), older)) = pairs.split_last() else { return vector * scale };
        // Equation 6.17: H+ = V'HV + ss' / y's, with V = I - ys' / y's.
        let along = s.dot(vector) / y.dot(s);
        let inner = times_h(older, scale, &(vector - y * along));
        &inner + s * (along - y.dot(&inner) / y.dot(s))
    }

    /// The sizes leave part of a vector, part of a block, and enough for threads.
    #[test]
    fn the_direction_is_that_of_bfgs_on_the_latest_pairs() {
        for (n, memory) in [(2, 3), (43, 1), (43, 3), (45_001, 3)] {
            let mut lbfgs = Lbfgs::new(memory, n, Ranks::default());
            let gradient = DVector::from_fn(n, |i, _| (i as f64).cos());
            let (mut direction, mut again) = (DVector::zeros(n), DVector::zeros(n));
            let mut pairs = Vec::new();
            for step in 1..=12 {
                if step == 8 {
                    lbfgs.reset();
                    pairs.clear();
                }
                let s = DVector::from_fn(n, |i, _| (((i + 1) * step) as f64 * 0.1).sin());
                let y = DVector::from_fn(n, |i, _| (1 + (i + step) % 7) as f64 * s[i]);
                let secant =
                    Secant::new(s.as_slice(), y.as_slice(), 1.0, gradient.as_slice(), &Ranks::default()).unwrap();
                lbfgs.update(&secant, gradient.as_slice(), direction.as_mut_slice());
                lbfgs.descend(gradient.as_slice(), again.as_mut_slice());
                assert_eq!(direction, again);

                let scale = s.dot(&y) / y.dot(&y);
                pairs.push((s, y));
                let expected = -times_h(&pairs[pairs.len().saturating_sub(memory)..], scale, &gradient);
                assert!((expected - &direction).norm() < 1e-12 * direction.norm(), "n = {n}, step {step}");
            }
        }
    }
}
