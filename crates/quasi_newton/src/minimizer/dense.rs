//! A dense inverse Hessian that costs one pass over memory an iteration.
//!
//! The textbook iteration passes three times: for `Hy`, to update, and for the next direction. Here each update waits,
//! and is applied by the next iteration's pass, which also forms `H g+`. The rest is work on vectors.

use super::broyden::{Coefficients, Member};
use super::inverse_hessian::{InverseHessian, Secant};
use super::storage::Storage;
use super::triangle::RankTwo;
use super::vector::{add_scaled, dot, set_combination, set_scaled};
use crate::{Error, State};

/// `H` is `pending` applied to `stored`.
pub(super) struct Dense {
    member: Member,
    stored: Storage,
    pending: RankTwo,
    hy: Vec<f64>,
}

impl Dense {
    /// `stored` is the identity of `n` rows.
    pub(super) fn new(member: Member, stored: Storage, n: usize) -> Self {
        Self { member, stored, pending: RankTwo::none(n), hy: vec![0.0; n] }
    }

    /// Sets the pending update from `hy`, unless rounding has left `H` without positive curvature along `y`.
    fn plan_update(&mut self, secant: &Secant) {
        let (n, ys, yhy) = (self.hy.len(), secant.curvature, dot(secant.y, &self.hy));
        let (b, h) = (secant.predicted / ys, yhy / ys);
        let Coefficients { tau, phi } = (self.member)(b, h, n);
        // The update in terms of s and y's v = s - Hy / h. In terms of s and Hy, a large phi would multiply parts that
        // cancel, since phi is large just when v is small.
        let (ss, sv, vv) = ((1.0 - h / tau) / ys, h / tau / ys, (phi - 1.0) * h / tau / ys);
        if h > 0.0 && tau > 0.0 && (ss + sv + vv).is_finite() {
            let pending = &mut self.pending;
            pending.s[..n].copy_from_slice(secant.s);
            set_combination(&mut pending.v, 1.0, secant.s, -h.recip(), &self.hy);
            (pending.scale, pending.ss, pending.sv, pending.vv) = (tau.recip(), ss, sv, vv);
        }
    }
}

impl InverseHessian for Dense {
    fn reset(&mut self) {
        self.stored.set_identity();
        self.pending.clear();
    }

    fn descend(&mut self, gradient: &[f64], direction: &mut [f64]) {
        set_scaled(direction, -1.0, self.stored.update_and_multiply(&self.pending, gradient));
        self.pending.clear();
    }

    fn update(&mut self, secant: &Secant, gradient: &[f64], direction: &mut [f64]) {
        let product = self.stored.update_and_multiply(&self.pending, gradient);
        // Hy = H g+ - H g. Each comes from its own pass, so no error is carried along, and they do not cancel: by the
        // Wolfe conditions, y is at least a tenth of g in the norm of H.
        set_combination(&mut self.hy, 1.0, product, 1.0, direction);
        self.pending.clear();
        self.plan_update(secant);

        let RankTwo { scale, s, v, .. } = &self.pending;
        let (s, v) = (&s[..gradient.len()], &v[..gradient.len()]);
        let (along_s, along_v) = self.pending.mix(dot(s, gradient), dot(v, gradient));
        set_combination(direction, -scale, self.stored.product(), -along_s, s);
        add_scaled(direction, -along_v, v);
    }

    fn save<'a>(&'a self, state: State<'a>) -> State<'a> {
        state
            .with_array("triangle", self.stored.entries())
            .with_array("pending_s", &self.pending.s)
            .with_array("pending_v", &self.pending.v)
            .with_float("pending_scale", self.pending.scale)
            .with_float("pending_ss", self.pending.ss)
            .with_float("pending_sv", self.pending.sv)
            .with_float("pending_vv", self.pending.vv)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.stored.set_entries(&state.arrays["triangle"])?;
        let pending = &mut self.pending;
        state.copy_to("pending_s", &mut pending.s);
        state.copy_to("pending_v", &mut pending.v);
        [pending.scale, pending.ss, pending.sv, pending.vv] =
            ["pending_scale", "pending_ss", "pending_sv", "pending_vv"].map(|name| state.float(name));
        Ok(())
    }

    fn failure(&self) -> Option<&Error> {
        self.stored.failure()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::super::broyden::{bfgs, ss_bfgs, ss_broyden, theta};
    use super::super::triangle::Triangle;
    use super::*;

    fn matrix_of(dense: &mut Dense, n: usize) -> DMatrix<f64> {
        let mut h = DMatrix::zeros(n, n);
        for (j, column) in h.as_mut_slice().chunks_mut(n).enumerate() {
            dense.descend(DVector::from_fn(n, |i, _| -f64::from(i == j)).as_slice(), column);
        }
        h
    }

    /// The secant equation alone is too weak a test: it still holds with `tau` in place of `1 / tau`. So this also
    /// carries `B` by its own formula, on whole matrices.
    fn check_against_the_direct_update(member: Member, theta: fn(f64, f64) -> f64, n: usize) {
        let gradient_at = |x: &DVector<f64>| {
            DVector::from_fn(n, |i, _| (0.2 + 1.5 * i as f64 / n as f64) * x[i] + 0.1 * x[i].powi(3) + 0.2 * x.mean())
        };
        let mut x = DVector::from_fn(n, |i, _| (1.0 + i as f64).sin());
        let mut g = gradient_at(&x);
        let mut direction = -&g;
        let (mut dense, mut b_matrix) =
            (Dense::new(member, Storage::Memory(Triangle::identity(n)), n), DMatrix::<f64>::identity(n, n));

        for (step, alpha) in [0.5, 1.0, 0.7, 1.2, 0.4, 0.9, 0.6, 0.8].into_iter().enumerate() {
            let s = &direction * alpha;
            x += &s;
            let y = gradient_at(&x) - &g;
            let secant = Secant::new(s.as_slice(), y.as_slice(), alpha, g.as_slice(), &Default::default()).unwrap();
            g += &y;
            dense.update(&secant, g.as_slice(), direction.as_mut_slice());

            let (bs, ys) = (&b_matrix * &s, y.dot(&s));
            let sbs = s.dot(&bs);
            let (b, h) = (sbs / ys, y.dot(&b_matrix.clone().cholesky().unwrap().solve(&y)) / ys);
            let w = &y / ys - &bs / sbs;
            let bracket = &b_matrix - &bs * bs.transpose() / sbs + &w * w.transpose() * (theta(b * h - 1.0, b) * sbs);
            b_matrix = bracket * member(b, h, n).tau + &y * y.transpose() / ys;

            assert!((&b_matrix * &direction + &g).norm() < 1e-10 * g.norm(), "direction, n = {n}, step {step}");
            // Reading H applies the pending update, so most steps go unread.
            if step % 4 == 3 {
                let h_matrix = matrix_of(&mut dense, n);
                assert!((&h_matrix * &y - &s).norm() < 1e-10 * s.norm(), "secant equation, n = {n}, step {step}");
                assert!((&b_matrix * h_matrix).is_identity(1e-10), "B H, n = {n}, step {step}");
            }
        }
        dense.reset();
        assert!(matrix_of(&mut dense, n).is_identity(0.0));
    }

    #[test]
    fn h_stays_the_inverse_of_b() {
        for n in [1, 2, 7, 8, 10, 41] {
            check_against_the_direct_update(ss_broyden, theta, n);
            check_against_the_direct_update(ss_bfgs, |_, _| 0.0, n);
            check_against_the_direct_update(bfgs, |_, _| 0.0, n);
        }
    }
}
