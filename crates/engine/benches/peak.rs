//! Prints the machine's best rate for large matrix products on all threads, as one line of JSON.
//! Each thread multiplies its own matrices, so none waits for another.

use std::time::Instant;

use faer::traits::RealField;
use faer::{Accum, Mat, Par};

fn gigaflops<T: RealField + From<f32>>() -> f64 {
    let rate = |size: usize| {
        let rates = rayon::broadcast(|_| {
            let factor = Mat::from_fn(size, size, |i, j| T::from(((i + 2 * j) % 7) as f32));
            let (mut product, began, mut products) = (Mat::<T>::zeros(size, size), Instant::now(), 0.0);
            while began.elapsed().as_secs_f64() < 0.1 {
                faer::linalg::matmul::matmul(&mut product, Accum::Replace, &factor, &factor, T::from(1.0), Par::Seq);
                products += 1.0;
            }
            2.0 * (size as f64).powi(3) * products / began.elapsed().as_secs_f64() / 1e9
        });
        rates.iter().sum::<f64>()
    };
    [256, 384, 512, 768, 1024].repeat(2).into_iter().map(rate).fold(0.0, f64::max)
}

fn main() {
    println!(r#"{{"f32_gflops": {:.1}, "f64_gflops": {:.1}}}"#, gigaflops::<f32>(), gigaflops::<f64>());
}
