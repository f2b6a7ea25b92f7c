//! The self-scaled Broyden family (Al-Baali 1998), as Urbán, Stefanou and Pons (2025) use it:
//!
//! ```text
//! H+ = [H - (Hy)(Hy)' / y'Hy + phi (y'Hy) v v'] / tau + s s' / y's,    v = s / y's - Hy / y'Hy
//! ```
//!
//! A member is a choice of `theta` and `tau` from `b = s'Bs / y's` and `h = y'Hy / y's`, for `n` parameters.

/// Chooses [`Coefficients`] from `b`, `h` and `n`.
pub(super) type Member = fn(f64, f64, usize) -> Coefficients;

pub(super) struct Coefficients {
    /// What the old `B` is multiplied by, and the old `H` divided by.
    pub tau: f64,
    /// 1 for BFGS and 0 for DFP. It is to `H` what `theta` is to `B`.
    pub phi: f64,
}

pub(super) fn bfgs(_b: f64, _h: f64, _n: usize) -> Coefficients {
    Coefficients { tau: 1.0, phi: 1.0 }
}

pub(super) fn ss_bfgs(b: f64, _h: f64, _n: usize) -> Coefficients {
    Coefficients { tau: b.recip().min(1.0), phi: 1.0 }
}

pub(super) fn ss_broyden(b: f64, h: f64, n: usize) -> Coefficients {
    let a = (b * h - 1.0).max(0.0);
    let theta = theta(a, b);
    let sigma = 1.0 + a * theta;
    let r = b.recip().min(1.0);
    let root = if n > 1 { sigma.abs().powf((1.0 - n as f64).recip()) } else { 1.0 };
    let tau = if theta <= 0.0 { (r * root).min(sigma) } else { r * root.min(theta.recip()) };
    Coefficients { tau, phi: (1.0 - theta) / sigma }
}

/// The `theta` of the symmetric rank-one update, held within bounds that keep `B` positive definite.
pub(super) fn theta(a: f64, b: f64) -> f64 {
    if a < 1e-14 {
        return 0.0;
    }
    let c = (a / (1.0 + a)).sqrt();
    let rho = (b * (1.0 + c)).recip().min(1.0);
    ((1.0 - b) / b).min(rho.recip()).max((rho - 1.0) / a)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// From a separate implementation of the formulas that the public code of Urbán et al. and of Bioli agree on.
    #[test]
    fn ss_broyden_matches_reference_values() {
        for (b, h, expected) in [
            (2.0, 3.0, [-0.1477225575051661, 0.2613872124741694, 4.390890230020665]),
            (0.5, 2.5, [1.0, 0.9755111119790766, 0.0]),
            (0.25, 40.0, [1.0, 0.7742636826811271, 0.0]),
            (1.0, 1.5, [0.0, 1.0, 1.0]),
        ] {
            let Coefficients { tau, phi } = ss_broyden(b, h, 10);
            assert_relative_eq!([theta(b * h - 1.0, b), tau, phi][..], expected[..], max_relative = 1e-14);
        }
    }

    /// With one parameter `b h` is 1, but for rounding.
    #[test]
    fn one_parameter_gives_finite_coefficients() {
        for b in [0.25, 1.0, 4.0] {
            for product in [1.0 - 1e-13, 1.0, 1.0 + 1e-13] {
                let Coefficients { tau, phi } = ss_broyden(b, product / b, 1);
                assert!(tau > 0.1 && tau <= 1.0 && phi.is_finite(), "b = {b}: tau = {tau}, phi = {phi}");
            }
        }
    }
}
