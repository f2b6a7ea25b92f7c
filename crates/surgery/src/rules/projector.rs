//! The projection that PCGrad and Norm-PCGrad share, on coefficients in place of whole gradients.

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::Gram;

/// The order in which a gradient meets the others. It matters from three gradients up.
pub(crate) enum Order {
    Fixed,
    Shuffled { seed: u64, rng: Box<ChaCha8Rng> },
}

impl Order {
    pub(crate) fn shuffled(seed: u64) -> Self {
        Self::Shuffled { seed, rng: Box::new(ChaCha8Rng::seed_from_u64(seed)) }
    }

    /// The seed, and how many words have been drawn from it.
    pub(super) fn state(&self) -> Vec<u64> {
        match self {
            Self::Fixed => Vec::new(),
            Self::Shuffled { seed, rng } => vec![*seed, rng.get_word_pos() as u64],
        }
    }

    pub(super) fn restore(&mut self, state: &[u64]) {
        if let &[seed, drawn] = state {
            let mut rng = Box::new(ChaCha8Rng::seed_from_u64(seed));
            rng.set_word_pos(drawn.into());
            *self = Self::Shuffled { seed, rng };
        }
    }
}

pub(crate) struct Projector {
    pub(super) order: Order,
    others: Vec<usize>,
    projection: Vec<f64>,
}

impl Projector {
    pub(crate) fn new(order: Order) -> Self {
        Self { order, others: Vec::new(), projection: Vec::new() }
    }

    /// Sets `weights`, which start as zeros, to those of the sum of `factor(i, p) * p` over the
    /// gradients, where `p` is `u[i]` with its conflicts removed, as coefficients of `u`.
    pub(super) fn sum_projections(&mut self, gram: &Gram, weights: &mut [f64], factor: impl Fn(usize, &[f64]) -> f64) {
        for row in 0..weights.len() {
            let projection = self.project(gram, row);
            let factor = factor(row, projection);
            for (weight, coefficient) in weights.iter_mut().zip(projection) {
                *weight += factor * coefficient;
            }
        }
        gram.divide_by_norms(weights);
    }

    fn project(&mut self, gram: &Gram, row: usize) -> &[f64] {
        let count = gram.norms().len();
        self.others.clear();
        self.others.extend((0..count).filter(|&other| other != row));
        if let Order::Shuffled { rng, .. } = &mut self.order {
            self.others.shuffle(rng);
        }

        self.projection.clear();
        self.projection.resize(count, 0.0);
        self.projection[row] = 1.0;
        for &other in &self.others {
            let conflict = gram.component(other, &self.projection).min(0.0);
            self.projection[other] -= conflict;
        }
        &self.projection
    }
}
