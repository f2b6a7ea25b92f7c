//! Which steps [`Backend::Auto`] takes to CUDA.
//!
//! A gradient on the device launches some 500 small kernels whatever its size, which takes milliseconds. The thresholds
//! are about what the native engine does in that time. They are estimates, and have not been measured on a GPU.

use seamline_expr::Var;

use crate::plan::separable_grid;
use crate::{Backend, Device, GridFree, Objective, Patch};

/// The fewest floating-point operations in a gradient for which CUDA is taken.
const LEAST_FOR_GRADIENT: f64 = 1e9;

/// The same for forming Gauss-Newton's normal matrix. A step also evaluates the residuals several times.
const LEAST_FOR_NORMAL_MATRIX: f64 = 1e10;

/// The fewest parameters for which a dense inverse Hessian goes to the device. Its triangle then takes 67 MB.
const LEAST_FOR_INVERSE_HESSIAN: usize = 4096;

/// What is to be computed in each step.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    Gradient(&'a Objective),
    GaussNewton(&'a Objective),
    /// The update of a dense matrix for this many parameters.
    InverseHessian(usize),
}

impl Backend {
    /// The backend that computes `step`, which is never [`Backend::Auto`].
    pub(crate) fn for_step(self, step: Step) -> Self {
        self.choose(step, || Self::Torch(Device::Cuda).check().is_ok())
    }

    /// `cuda_works` is asked last, because starting CUDA takes longer than many a whole run.
    fn choose(self, step: Step, cuda_works: impl FnOnce() -> bool) -> Self {
        match self {
            Self::Auto if step.is_large() && cuda_works() => Self::Torch(Device::Cuda),
            Self::Auto => Self::Native(GridFree::default()),
            chosen => chosen,
        }
    }
}

impl Step<'_> {
    fn is_large(self) -> bool {
        match self {
            Self::Gradient(objective) => {
                let operations = objective.patches.iter().map(|patch| gradient_operations(objective, patch));
                operations.sum::<f64>() >= LEAST_FOR_GRADIENT
            }
            Self::GaussNewton(objective) => {
                let operations = objective.patches.iter().map(|patch| {
                    let rows = patch.points.count() as f64 * patch.residuals.len() as f64;
                    rows * parameters(objective, patch).powi(2)
                });
                operations.sum::<f64>() >= LEAST_FOR_NORMAL_MATRIX
            }
            Self::InverseHessian(parameters) => parameters >= LEAST_FOR_INVERSE_HESSIAN,
        }
    }
}

fn parameters(objective: &Objective, patch: &Patch) -> f64 {
    objective.sides(patch).iter().map(|network| network.parameters() as f64).sum()
}

/// Each weight takes part in three products, of two operations each, for every point and every derivative carried.
fn gradient_operations(objective: &Objective, patch: &Patch) -> f64 {
    let vars = patch.residuals.iter().flat_map(|residual| residual.vars());
    let order = |var| if let Var::Field(field) = var { field.partial.order() } else { 0 };
    let derivatives = 1 + vars.map(order).sum::<usize>();
    let points = patch.points.count() as f64;
    // A body of a separable network sees the points of one axis only.
    let points_a_body = match separable_grid(objective, patch) {
        Some(_) => points.powf(1.0 / objective.sides(patch)[0].bodies() as f64),
        None => points,
    };
    6.0 * derivatives as f64 * points_a_body * parameters(objective, patch)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use seamline_expr::Scope;
    use seamline_nets::{Architecture, Basis, Frame, Kind};
    use seamline_sampling::Grid;

    use super::*;
    use crate::Points;

    const NATIVE: Backend = Backend::Native(GridFree::WhenCheaper);
    const CUDA: Backend = Backend::Torch(Device::Cuda);

    /// Poisson's equation on a grid of `side` by `side` points, for a network with two hidden layers of `width`.
    fn poisson(kind: Kind, width: usize, side: usize) -> Objective {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (network, _) = Architecture::new(kind, vec![width; 2], Basis::Tanh).build(vec![Frame::IDENTITY; 2], 1, rng);
        let residual = Scope::new(&["x".into(), "y".into()], &["u".into()]).formula("lap(u) + 1").unwrap();
        let points = Points::Grid(Grid { axes: vec![vec![0.5; side]; 2] });
        let patch = Patch { term: 0, networks: vec![0], points, residuals: vec![residual], weight: 1.0 };
        Objective { networks: vec![network], terms: 1, patches: vec![patch] }
    }

    #[test]
    fn small_steps_stay_native_without_starting_cuda() {
        let small = poisson(Kind::Dense, 16, 40);
        let separable = poisson(Kind::Separable { rank: 16 }, 64, 256);
        for step in
            [Step::Gradient(&small), Step::GaussNewton(&small), Step::Gradient(&separable), Step::InverseHessian(500)]
        {
            assert_eq!(Backend::Auto.choose(step, || panic!("CUDA was started")), NATIVE);
            assert_eq!(CUDA.choose(step, || true), CUDA);
        }
    }

    #[test]
    fn large_steps_take_cuda_if_the_card_can_compute() {
        let large = poisson(Kind::Dense, 64, 256);
        for step in [Step::Gradient(&large), Step::GaussNewton(&large), Step::InverseHessian(10_000)] {
            assert_eq!(Backend::Auto.choose(step, || true), CUDA);
            assert_eq!(Backend::Auto.choose(step, || false), NATIVE);
            assert_eq!(NATIVE.choose(step, || true), NATIVE);
        }
    }
}
