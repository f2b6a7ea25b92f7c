//! Limited-memory BFGS (Nocedal and Wright, "Numerical Optimization", Algorithm 7.4).

use super::inverse_hessian::{InverseHessian, Secant};
use super::vector::{add_scaled, dot, set_scaled};
use crate::{Error, State};

/// The latest pairs of `s` and `y`, in a ring of slots.
pub(super) struct Lbfgs {
    s: Vec<f64>,
    y: Vec<f64>,
    curvatures: Vec<f64>,
    /// Passed from the first loop of the recursion to the second.
    alphas: Vec<f64>,
    /// The pairs since the last reset, forgotten ones included.
    updates: usize,
    /// The recursion starts from this multiple of the identity (equation 7.20).
    scale: f64,
}

impl Lbfgs {
    /// The size of the pairs. It saturates.
    pub(super) fn bytes(memory: usize, n: usize) -> u64 {
        (n as u64).saturating_add(1).saturating_mul(2 * size_of::<f64>() as u64).saturating_mul(memory as u64)
    }

    pub(super) fn new(memory: usize, n: usize) -> Self {
        let [s, y, curvatures, alphas] = [n, n, 1, 1].map(|len| vec![0.0; memory * len]);
        Self { s, y, curvatures, alphas, updates: 0, scale: 1.0 }
    }
}

impl InverseHessian for Lbfgs {
    fn reset(&mut self) {
        (self.updates, self.scale) = (0, 1.0);
    }

    fn descend(&mut self, gradient: &[f64], direction: &mut [f64]) {
        let (n, memory) = (gradient.len(), self.curvatures.len());
        let oldest_first = (self.updates.saturating_sub(memory)..self.updates).map(|update| update % memory);
        set_scaled(direction, -1.0, gradient);
        for slot in oldest_first.clone().rev() {
            self.alphas[slot] = dot(&self.s[slot * n..][..n], direction) / self.curvatures[slot];
            add_scaled(direction, -self.alphas[slot], &self.y[slot * n..][..n]);
        }
        direction.iter_mut().for_each(|entry| *entry *= self.scale);
        for slot in oldest_first {
            let beta = dot(&self.y[slot * n..][..n], direction) / self.curvatures[slot];
            add_scaled(direction, self.alphas[slot] - beta, &self.s[slot * n..][..n]);
        }
    }

    fn update(&mut self, secant: &Secant, gradient: &[f64], direction: &mut [f64]) {
        let (n, slot) = (gradient.len(), self.updates % self.curvatures.len());
        self.updates += 1;
        self.s[slot * n..][..n].copy_from_slice(secant.s);
        self.y[slot * n..][..n].copy_from_slice(secant.y);
        self.curvatures[slot] = secant.curvature;
        self.scale = secant.curvature / dot(secant.y, secant.y);
        self.descend(gradient, direction);
    }

    fn save<'a>(&'a self, state: State<'a>) -> State<'a> {
        state
            .with_array("s", &self.s)
            .with_array("y", &self.y)
            .with_array("curvatures", &self.curvatures)
            .with_count("updates", self.updates as u64)
            .with_float("scale", self.scale)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        (self.updates, self.scale) = (state.count("updates")? as usize, state.float("scale"));
        state.copy_to("s", &mut self.s);
        state.copy_to("y", &mut self.y);
        state.copy_to("curvatures", &mut self.curvatures);
        Ok(())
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
