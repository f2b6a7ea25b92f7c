//! Tells a model that misses the observations from observations that are noisy.

use seamline_sampling::Cloud;

use crate::scales::rms;

/// The size of what neighbouring misfits have in common, beyond three deviations of what noise would give by chance.
pub(super) fn systematic(misfits: &[f64], points: &Cloud, axes: usize) -> f64 {
    let (order, pairs) = (points.z_order(axes), misfits.len().max(2) as f64 - 1.0);
    let shared = order.windows(2).map(|pair| misfits[pair[0]] * misfits[pair[1]]).sum::<f64>() / pairs;
    (shared - 3.0 * rms(misfits).powi(2) / pairs.sqrt()).max(0.0).sqrt()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn noise_is_not_systematic_and_a_trend_is() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let points = Cloud::new(vec![(0..200).map(|_| rng.random()).collect()]);
        let noise = Vec::from_iter((0..200).map(|_| rng.random_range(-0.1..0.1)));
        assert_eq!(systematic(&noise, &points, 1), 0.0);
        let trend = Vec::from_iter(noise.iter().zip(&points.coordinates[0]).map(|(noise, x)| noise + 0.1 * x));
        assert!((0.03..0.07).contains(&systematic(&trend, &points, 1)));
    }
}
