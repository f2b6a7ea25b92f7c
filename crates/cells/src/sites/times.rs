//! Quadrature in time, and the moments that make a slab a stable step.
//!
//! An equation of order `m` in time has `m` initial conditions, so a polynomial of degree `q` can meet `q + 1 - m`
//! more conditions. Those are: the residual and its first `m - 1` derivatives vanish at the end of the slab, and so do
//! its lowest moments. For `m = 1` that is the Radau IIA method (Hairer and Wanner, Solving Ordinary Differential
//! Equations II, section IV.5). For `m = 2` it likewise damps a wave that is too fast for the slab, where moments
//! alone would amplify it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use faer::Mat;
use seamline_geometry::gauss_legendre;
use seamline_nets::cells::Legendre;

use crate::dense::{product, view};

/// Orthonormal moments over the Gauss points of an interval of time.
pub(crate) struct TimeMoments {
    /// Takes values at the points to their moments. It is square.
    pub(crate) matrix: Mat<f64>,
    /// How many of the first moments can be held at zero.
    pub(crate) held: usize,
}

impl TimeMoments {
    /// Those for a misfit of this order in time, at `count` points. Each kind is made once.
    pub(crate) fn of(count: usize, order: usize) -> Arc<Self> {
        static MADE: Mutex<BTreeMap<(usize, usize), Arc<TimeMoments>>> = Mutex::new(BTreeMap::new());
        let mut made = MADE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        Arc::clone(made.entry((count, order)).or_insert_with(|| Arc::new(Self::new(count, order.min(count / 2)))))
    }

    fn new(count: usize, order: usize) -> Self {
        let (nodes, weights) = gauss_legendre(count);
        let at_nodes = Legendre::new([-1.0, 1.0], count - 1, 0, nodes);
        let at_nodes = view(at_nodes.columns(0), count);
        let to_legendre = Mat::from_fn(count, count, |degree, node| at_nodes[(node, degree)] * weights[node] / 2.0);
        let at_end = Legendre::new([-1.0, 1.0], count - 1, order, &[1.0]);
        let held = count - order;
        let low = held - order;
        let conditions = Mat::from_fn(count, held, |degree, condition| match condition.checked_sub(low) {
            None => f64::from(degree == condition),
            Some(derivative) => at_end.column(derivative, degree)[0],
        });
        Self { matrix: product(conditions.qr().compute_Q().transpose(), to_legendre.as_ref()), held }
    }
}
