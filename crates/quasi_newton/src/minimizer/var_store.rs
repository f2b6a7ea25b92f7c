//! The trainable variables of a tch `VarStore` as the slice that a [`Minimizer`] steps.

use tch::nn::VarStore;
use tch::{Device, Kind, TchError, Tensor};

use super::{Method, Minimizer, Options, Report, StopReason};
use crate::Error;

/// Why a `VarStore` could not be minimised.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VarStoreError {
    /// The minimizer could not be made.
    #[error(transparent)]
    Minimizer(#[from] Error),
    /// libtorch failed.
    #[error(transparent)]
    Torch(#[from] TchError),
    /// A trainable variable is not real.
    #[error("expected real variables, found one of kind {0:?}")]
    Kind(Kind),
    /// The loss is not one number.
    #[error("expected a loss of one entry, found the shape {0:?}")]
    Shape(Vec<i64>),
    /// No gradient leads from the loss to the store.
    #[error("the loss depends on no trainable variable of the store: it is detached, or gradients are off")]
    Detached,
}

/// [`minimize`](crate::minimize) for the trainable variables of `store`, which it leaves at the best point.
///
/// ```
/// use seamline_quasi_newton::{Method, Options, minimize_var_store};
/// use tch::nn::{self, Module};
/// use tch::{Device, Reduction, Tensor};
///
/// tch::manual_seed(0);
/// let store = nn::VarStore::new(Device::Cpu);
/// let line = nn::linear(store.root(), 1, 1, Default::default());
/// let x = Tensor::from_slice(&[0.0_f32, 1.0, 2.0]).view([3, 1]);
/// let loss = || line.forward(&x).mse_loss(&(&x * 2.0 + 1.0), Reduction::Mean);
///
/// let report = minimize_var_store(Method::SsBroyden, &store, Options::default(), loss)?;
/// assert!(report.loss < 1e-10);
/// # Ok::<(), seamline_quasi_newton::VarStoreError>(())
/// ```
///
/// # Errors
/// Those of [`Minimizer::for_var_store`] and [`Minimizer::step_var_store`].
pub fn minimize_var_store(
    method: Method,
    store: &VarStore,
    options: Options,
    mut loss: impl FnMut() -> Tensor,
) -> Result<Report, VarStoreError> {
    Minimizer::for_var_store(method, store, options)?.finish(|minimizer| minimizer.step_var_store(store, &mut loss))
}

impl Minimizer {
    /// A minimizer for the variables of `store` that require a gradient.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), or if a variable is complex.
    pub fn for_var_store(method: Method, store: &VarStore, options: Options) -> Result<Self, VarStoreError> {
        Ok(Self::new(method, Variables::of(store)?.len(), options)?)
    }

    /// [`step`](Self::step) for the trainable variables of `store`. `loss` must compute the same function of them on
    /// every call, so it has no dropout, and a new batch needs [`objective_changed`](Self::objective_changed).
    ///
    /// The variables keep their device and precision, and their `grad` is left alone. The minimizer works in `f64` on
    /// the host, so each evaluation copies the variables one way and the gradient the other. In `f32` a run usually
    /// ends with [`StopReason::LineSearchFailed`], at the rounding error of the loss.
    ///
    /// # Errors
    /// If the loss is not one number that depends on the variables, or libtorch fails. The variables are then as they
    /// were, unless libtorch cannot write them.
    pub fn step_var_store(
        &mut self,
        store: &VarStore,
        mut loss: impl FnMut() -> Tensor,
    ) -> Result<Option<StopReason>, VarStoreError> {
        let variables = Variables::of(store)?;
        if variables.len() != self.point().len() {
            return Ok(Some(StopReason::WrongLength));
        }
        // Unless the caller has moved them, the variables are the latest point rounded, and that has more digits.
        let mut x = self.point().to_vec();
        if !variables.hold(&x)? {
            variables.download(&variables.0, &mut x)?;
        }
        let outcome = self.step(&mut x, |x, gradient| {
            variables.set(x)?;
            variables.differentiate(&loss(), gradient)
        });
        variables.set(&x)?;
        outcome
    }
}

/// In the order in which they were made.
struct Variables(Vec<Tensor>);

impl Variables {
    fn of(store: &VarStore) -> Result<Self, VarStoreError> {
        let trainable = Vec::from_iter(store.trainable_variables().into_iter().filter(Tensor::requires_grad));
        match trainable.iter().find(|variable| !variable.is_floating_point()) {
            Some(variable) => Err(VarStoreError::Kind(variable.f_kind()?)),
            None => Ok(Self(trainable)),
        }
    }

    fn len(&self) -> usize {
        self.0.iter().map(Tensor::numel).sum()
    }

    /// The part of `x` for each variable, with its shape and precision but on the host.
    fn split(&self, x: &[f64]) -> Result<Vec<Tensor>, TchError> {
        let sizes = Vec::from_iter(self.0.iter().map(|variable| variable.numel() as i64));
        let parts = Tensor::f_from_slice(x)?.f_split_with_sizes(sizes, 0)?;
        let shape = |(part, variable): (&Tensor, &Tensor)| part.f_view_as(variable)?.f_to_kind(variable.f_kind()?);
        parts.iter().zip(&self.0).map(shape).collect()
    }

    fn hold(&self, x: &[f64]) -> Result<bool, TchError> {
        let mut pairs = self.split(x)?.into_iter().zip(&self.0);
        pairs.try_fold(true, |all, (part, variable)| Ok(all && part.f_equal(&variable.f_to_device(Device::Cpu)?)?))
    }

    fn set(&self, x: &[f64]) -> Result<(), TchError> {
        self.split(x)?.iter().zip(&self.0).try_for_each(|(part, variable)| variable.f_detach()?.f_copy_(part))
    }

    /// Lays a tensor for each variable end to end in `out`. The part of an undefined one is left as it is.
    fn download(&self, tensors: &[Tensor], mut out: &mut [f64]) -> Result<(), TchError> {
        for (tensor, variable) in tensors.iter().zip(&self.0) {
            let part;
            (part, out) = out.split_at_mut(variable.numel());
            if tensor.defined() {
                // An embedding's gradient may be sparse.
                let on_host = tensor.f_detach()?.f_to_dense(None, false)?.f_to_device(Device::Cpu)?;
                on_host.f_to_kind(Kind::Double)?.f_copy_data(part, variable.numel())?;
            }
        }
        Ok(())
    }

    /// Returns the value of `loss`. `gradient` comes in as zeros, which unused variables keep.
    fn differentiate(&self, loss: &Tensor, gradient: &mut [f64]) -> Result<f64, VarStoreError> {
        if loss.numel() != 1 {
            return Err(VarStoreError::Shape(loss.size()));
        }
        let slopes =
            if loss.requires_grad() { Tensor::f_run_backward(&[loss], &self.0, false, false)? } else { vec![] };
        if !slopes.iter().any(Tensor::defined) {
            return Err(VarStoreError::Detached);
        }
        self.download(&slopes, gradient)?;
        Ok(loss.f_reshape([1])?.f_double_value(&[0])?)
    }
}
