//! Operations on whole vectors, with instructions chosen at run time.

use fearless_simd::{Level, dispatch};

/// Independent sums in a dot product: enough to hide the latency of an addition at any vector width.
const SUMS: usize = 32;

pub(super) fn dot(x: &[f64], y: &[f64]) -> f64 {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<SUMS>(), y.as_chunks::<SUMS>());
    let rest: f64 = x_rest.iter().zip(y_rest).map(|(x, y)| x * y).sum();
    dispatch!(Level::new(), _ => {
        let mut sums = [0.0; SUMS];
        for (x, y) in x.iter().zip(y) {
            for k in 0..SUMS {
                sums[k] += x[k] * y[k];
            }
        }
        rest + sums.iter().sum::<f64>()
    })
}

/// `y += a x`.
pub(super) fn add_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    dispatch!(Level::new(), _ => for (y, x) in y.iter_mut().zip(x) {
        *y += a * x;
    });
}

/// `y = a x`.
pub(super) fn set_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    dispatch!(Level::new(), _ => for (y, x) in y.iter_mut().zip(x) {
        *y = a * x;
    });
}

/// `z = a x + b y`.
pub(super) fn set_combination(z: &mut [f64], a: f64, x: &[f64], b: f64, y: &[f64]) {
    dispatch!(Level::new(), _ => for ((z, x), y) in z.iter_mut().zip(x).zip(y) {
        *z = a * x + b * y;
    });
}
