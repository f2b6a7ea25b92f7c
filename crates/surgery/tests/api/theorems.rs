//! The Norm-PCGrad paper's results for two conflicting gradients (its section 2.5).

use std::f64::consts::{FRAC_PI_2, PI};

use approx::assert_relative_eq;
use proptest::prelude::*;
use seamline_surgery::Method;

use crate::common::{Vector, assert_close, combine, config, random_rows, unit_pair};

const TOLERANCE: f64 = 1e-7;

prop_compose! {
    /// Norms from 1e-60 to 1e60, up to a hundredfold apart.
    fn conflicting_pair()(
        len in prop_oneof![2..10_usize, 10..1200_usize],
        angle in FRAC_PI_2 + 1e-3..PI - 1e-2,
        exponent in -60.0..60.0_f64,
        imbalance in -2.0..2.0_f64,
        seed: u64,
    ) -> [Vector; 2] {
        let [first, second] = unit_pair(len, angle, seed);
        [first * 10_f64.powf(exponent), second * 10_f64.powf(exponent + imbalance)]
    }
}

/// `p1` is the part of `g2` orthogonal to `g1`, and `p2` the part of `g1` orthogonal to `g2`.
fn projections([g1, g2]: &[Vector; 2]) -> [Vector; 2] {
    let dot = g1.dot(g2);
    [g2 - g1 * (dot / g1.norm_squared()), g1 - g2 * (dot / g2.norm_squared())]
}

#[track_caller]
fn assert_equal(found: f64, expected: f64) {
    assert_relative_eq!(found, expected, epsilon = 0.0, max_relative = TOLERANCE);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn theorem_1_pcgrad_descends_both_losses(g in conflicting_pair()) {
        let [p1, p2] = projections(&g);
        let update = combine(Method::PcGrad, &g);
        assert_equal(g[0].dot(&update), p2.norm_squared());
        assert_equal(g[1].dot(&update), p1.norm_squared());
    }

    #[test]
    fn theorem_2_normalising_makes_a_quadratic_bias_linear(g in conflicting_pair()) {
        let ratio = g[0].norm() / g[1].norm();
        let plain = combine(Method::PcGrad, &g);
        assert_equal(g[0].dot(&plain) / g[1].dot(&plain), ratio * ratio);

        let sine = (1.0 - g[0].normalize().dot(&g[1].normalize()).powi(2)).sqrt();
        let normalised = combine(Method::NormPcGrad, &g);
        assert_equal(g[0].dot(&normalised), g[0].norm() * sine);
        assert_equal(g[1].dot(&normalised), g[1].norm() * sine);
    }

    #[test]
    fn theorem_3_norm_pcgrad_maximises_the_worst_alignment(g in conflicting_pair(), seed: u64) {
        let [u1, u2] = projections(&g).map(|p| p.normalize());
        let worst = |direction: &Vector| direction.dot(&u1).min(direction.dot(&u2));
        let best = combine(Method::NormPcGrad, &g).normalize();
        // A minimum is at most the mean, which Cauchy-Schwarz bounds by this.
        assert_equal(worst(&best), (&u1 + &u2).norm() / 2.0);
        for nudge in random_rows(8, best.len(), seed) {
            prop_assert!(worst(&(&best + nudge).normalize()) <= worst(&best) + 1e-12);
        }
    }

    #[test]
    fn corollary_norm_pcgrad_and_config_share_a_direction(g in conflicting_pair()) {
        let direction = |method| combine(method, &g).normalize();
        assert_close(&direction(Method::NormPcGrad), &direction(Method::ConFig), TOLERANCE);
    }
}
