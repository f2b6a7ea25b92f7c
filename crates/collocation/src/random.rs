//! The random numbers of a run.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Independent streams of one seed, so that changing the points leaves the initial parameters as they were.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    /// The initial parameters of the networks.
    Parameters = 1,
    /// The points that are trained on.
    Points,
    /// Adam's batches, and the order of gradient surgery.
    Batches,
    /// Fresh points on which a trained model is measured.
    Verdict,
}

impl Stream {
    /// A generator at the start of this stream of a seed.
    pub fn rng(self, seed: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(self as u64);
        rng
    }
}
