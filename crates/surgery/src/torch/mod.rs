//! Surgery in place of `loss.backward()`, for models written with `tch`.

mod jacobian;

use std::borrow::Borrow;
use std::collections::HashMap;

use tch::{Kind, TchError, Tensor};

use self::jacobian::Jacobian;
use crate::{Error, Surgeon};

impl Surgeon {
    /// Adds the combined gradient of `losses` to the `grad` of each of `parameters`, as
    /// `loss.backward()` adds the plain one. It takes one backward pass a loss.
    ///
    /// The gradients stay on their device, which must support `f64`: only their Gram matrix comes
    /// to the host. A constant loss has a zero gradient. A parameter that is frozen, or that no loss
    /// uses, keeps the `grad` that it had.
    ///
    /// ```
    /// use seamline_surgery::{Method, Surgeon};
    /// use tch::nn::{self, Module, OptimizerConfig};
    /// use tch::{Device, Tensor};
    ///
    /// let store = nn::VarStore::new(Device::Cpu);
    /// let model = nn::linear(store.root(), 2, 1, Default::default());
    /// let mut optimizer = nn::Adam::default().build(&store, 1e-3)?;
    /// let mut surgeon = Surgeon::new(Method::UpGrad, 0);
    ///
    /// let loss = |input: [f32; 2], target: f64| (model.forward(&Tensor::from_slice(&input)) - target).square();
    /// let losses = [loss([1.0, 0.0], 5.0), loss([0.0, 1.0], -5.0)];
    /// optimizer.zero_grad();
    /// surgeon.backward(&losses, &store.trainable_variables())?;
    /// optimizer.step();
    ///
    /// assert!(surgeon.pair_cosine(0, 1) < 0.0 && surgeon.conflict().least_update_cosine > 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`combine`](Self::combine); also if a loss is not one number, a parameter is complex or
    /// listed twice, or libtorch fails. Then no `grad` has changed.
    pub fn backward(
        &mut self,
        losses: &[impl Borrow<Tensor>],
        parameters: &[impl Borrow<Tensor>],
    ) -> Result<(), Error> {
        self.backward_with_heads(losses, parameters, &[] as &[Tensor])
    }

    /// As [`backward`](Self::backward) for the `shared` parameters. The `heads`, such as the layers
    /// that belong to one task, take no part in the surgery and get the plain sum of their gradients.
    ///
    /// # Errors
    /// As [`backward`](Self::backward), which counts the parameters through `shared` and then `heads`.
    /// The gradients of the heads are not checked.
    pub fn backward_with_heads(
        &mut self,
        losses: &[impl Borrow<Tensor>],
        shared: &[impl Borrow<Tensor>],
        heads: &[impl Borrow<Tensor>],
    ) -> Result<(), Error> {
        self.check_count(losses.len())?;
        let mut parameters = borrow_all(shared);
        parameters.extend(borrow_all(heads));
        check_parameters(&parameters)?;

        let mut jacobian = Jacobian::new(&borrow_all(losses), &parameters)?;
        let of_heads = jacobian.split_off(shared.len());
        self.weigh(&jacobian)?;
        let mut updates = jacobian.weighted_sums(self.weights())?;
        updates.extend(of_heads.weighted_sums(&vec![1.0; losses.len()])?);
        Ok(tch::with_grad(|| accumulate(&parameters, updates))?)
    }
}

impl From<TchError> for Error {
    fn from(error: TchError) -> Self {
        Self::Torch { message: error.to_string() }
    }
}

fn borrow_all(tensors: &[impl Borrow<Tensor>]) -> Vec<&Tensor> {
    tensors.iter().map(Borrow::borrow).collect()
}

fn check_parameters(parameters: &[&Tensor]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for (index, parameter) in parameters.iter().enumerate() {
        if parameter.requires_grad() && parameter.numel() > 0 {
            if !parameter.f_is_floating_point()? {
                return Err(Error::ComplexParameter { index });
            }
            if let Some(first) = seen.insert((parameter.device(), parameter.data_ptr()), index) {
                return Err(Error::RepeatedParameter { first, second: index });
            }
        }
    }
    Ok(())
}

/// `tch` cannot assign a `grad`, so each update goes in as the gradient of `parameter . update`.
fn accumulate(parameters: &[&Tensor], updates: Vec<Option<Tensor>>) -> Result<(), TchError> {
    for (parameter, update) in parameters.iter().zip(updates) {
        if let Some(update) = update {
            parameter.f_mul(&update)?.f_sum(None::<Kind>)?.f_backward()?;
        }
    }
    Ok(())
}
