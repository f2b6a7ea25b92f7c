//! Limited-memory BFGS (Nocedal and Wright, "Numerical Optimization", Algorithm 7.4).

use super::inverse_hessian::{InverseHessian, Secant};
use super::vector::{add_scaled, dot, set_scaled};

#[derive(Clone)]
struct Pair {
    s: Vec<f64>,
    y: Vec<f64>,
    curvature: f64,
    /// Passed from the first loop of the recursion to the second.
    alpha: f64,
}

pub(super) struct Lbfgs {
    /// Newest first.
    pairs: Vec<Pair>,
    filled: usize,
    /// The recursion starts from this multiple of the identity (equation 7.20).
    scale: f64,
}

impl Lbfgs {
    /// The size of the pairs. It saturates.
    pub(super) fn bytes(memory: usize, n: usize) -> u64 {
        let pair = (n as u64).saturating_mul(2 * size_of::<f64>() as u64).saturating_add(size_of::<Pair>() as u64);
        pair.saturating_mul(memory as u64)
    }

    pub(super) fn new(memory: usize, n: usize) -> Self {
        let pair = Pair { s: vec![0.0; n], y: vec![0.0; n], curvature: 0.0, alpha: 0.0 };
        Self { pairs: vec![pair; memory], filled: 0, scale: 1.0 }
    }
}

impl InverseHessian for Lbfgs {
    fn reset(&mut self) {
        (self.filled, self.scale) = (0, 1.0);
    }

    fn descend(&mut self, gradient: &[f64], direction: &mut [f64]) {
        let pairs = &mut self.pairs[..self.filled];
        set_scaled(direction, -1.0, gradient);
        for pair in pairs.iter_mut() {
            pair.alpha = dot(&pair.s, direction) / pair.curvature;
            add_scaled(direction, -pair.alpha, &pair.y);
        }
        direction.iter_mut().for_each(|entry| *entry *= self.scale);
        for pair in pairs.iter().rev() {
            let beta = dot(&pair.y, direction) / pair.curvature;
            add_scaled(direction, pair.alpha - beta, &pair.s);
        }
    }

    fn update(&mut self, secant: &Secant, gradient: &[f64], direction: &mut [f64]) {
        self.filled = self.pairs.len().min(self.filled + 1);
        self.pairs[..self.filled].rotate_right(1);
        let newest = &mut self.pairs[0];
        newest.s.copy_from_slice(secant.s);
        newest.y.copy_from_slice(secant.y);
        newest.curvature = secant.curvature;
        self.scale = secant.curvature / dot(secant.y, secant.y);
        self.descend(gradient, direction);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn the_recursion_is_bfgs_on_the_latest_pairs() {
        let (n, memory) = (40, 3);
        let mut lbfgs = Lbfgs::new(memory, n);
        let gradient = DVector::from_fn(n, |i, _| (i as f64).cos());
        let mut direction = DVector::zeros(n);
        let mut pairs = Vec::new();
        for step in 1..=6 {
            let s = DVector::from_fn(n, |i, _| ((i * step) as f64 * 0.1).sin());
            let y = DVector::from_fn(n, |i, _| (1 + i) as f64 * s[i]);
            let secant = Secant::new(s.as_slice(), y.as_slice(), 1.0, gradient.as_slice()).unwrap();
            lbfgs.update(&secant, gradient.as_slice(), direction.as_mut_slice());

            let mut h = DMatrix::identity(n, n) * (s.dot(&y) / y.dot(&y));
            pairs.push((s, y));
            for (s, y) in &pairs[step.saturating_sub(memory)..] {
                let v = DMatrix::identity(n, n) - y * s.transpose() / y.dot(s);
                h = v.transpose() * h * v + s * s.transpose() / y.dot(s);
            }
            assert!((h * &gradient + &direction).norm() < 1e-12 * direction.norm(), "step {step}");
        }
    }
}
