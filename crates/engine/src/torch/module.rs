//! A user's own `tch` module as a network. Its derivatives come from nested autograd.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use seamline_expr::Partial;
use seamline_nets::{Module, ModuleError, Opaque, Query};
use tch::nn::{self, VarStore};
use tch::{Kind, TchError, Tensor};

use super::copies::derivatives;

/// A `tch` module, from `[point][input]` to `[point][field]`, as a subdomain's network.
///
/// The trainable variables of `store` are its parameters, in the order of their names. It runs in their precision and
/// on their device. Every evaluation overwrites them, so after training they are those of the last one.
///
/// # Errors
///
/// If the store has no trainable variable.
pub fn tch_module(store: &VarStore, module: impl nn::Module + 'static) -> Result<Opaque, crate::Error> {
    let by_name = BTreeMap::from_iter(store.variables().into_iter().filter(|(_, variable)| variable.requires_grad()));
    if by_name.is_empty() {
        return Err(crate::Error::Module("its VarStore has no trainable variable".into()));
    }
    let variables = Vec::from_iter(by_name.into_values());
    Ok(Opaque::new(TchModule { initial: flat(&variables)?, inner: Mutex::new((variables, Box::new(module))) }))
}

struct TchModule {
    initial: Vec<f64>,
    inner: Mutex<(Vec<Tensor>, Box<dyn nn::Module>)>,
}

fn flat(tensors: &[Tensor]) -> Result<Vec<f64>, TchError> {
    let rows: Vec<Tensor> =
        tensors.iter().map(|tensor| tensor.f_detach()?.f_reshape([-1])).collect::<Result<_, _>>()?;
    Vec::try_from(Tensor::f_cat(&rows, 0)?.f_to_kind(Kind::Double)?)
}

/// Numbers in the precision and on the device of `other`.
fn like(values: &[f64], other: &Tensor) -> Result<Tensor, TchError> {
    Tensor::f_from_slice(values)?.f_to_kind(other.f_kind()?)?.f_to_device(other.device())
}

impl TchModule {
    /// Hands the variables and the wanted columns to `finish`.
    fn with<T>(
        &self,
        query: Query,
        finish: impl FnOnce(&[Tensor], Vec<Tensor>) -> Result<T, TchError>,
    ) -> Result<T, ModuleError> {
        let (variables, module) = &mut *self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rest = query.parameters;
        for variable in variables.iter_mut() {
            let values = like(rest.split_off(..variable.numel()).ok_or("too few parameters")?, variable)?;
            tch::no_grad(|| variable.f_copy_(&values.f_view_as(variable)?))?;
        }
        let leaf = |column: &Vec<f64>| like(column, &variables[0])?.f_set_requires_grad(true);
        let inputs: Vec<Tensor> = query.inputs.iter().map(leaf).collect::<Result<_, _>>()?;
        let outputs = module.forward(&Tensor::f_stack(&inputs, 1)?);
        let (points, fields) = (query.inputs[0].len() as i64, query.wanted.iter().map(|want| want.0 as i64 + 1).max());
        if !matches!(outputs.size()[..], [rows, columns] if rows == points && Some(columns) >= fields) {
            return Err(format!(
                "expected an output of {points} rows with a column a field, found {:?}",
                outputs.size()
            )
            .into());
        }
        let mut known = BTreeMap::new();
        let columns = query.wanted.iter().map(|&wanted| differentiate(&outputs, &inputs, wanted, &mut known));
        Ok(finish(variables, columns.collect::<Result<_, _>>()?)?)
    }
}

/// One derivative of one output, from those of lower order, which `known` keeps.
fn differentiate(
    outputs: &Tensor,
    inputs: &[Tensor],
    (field, partial): (usize, Partial),
    known: &mut BTreeMap<(usize, Partial), Tensor>,
) -> Result<Tensor, TchError> {
    let Some(axis) = partial.0.iter().rposition(|&order| order > 0) else { return outputs.f_select(1, field as i64) };
    if !known.contains_key(&(field, partial)) {
        let mut lower = partial;
        lower.0[axis] -= 1;
        let sum = differentiate(outputs, inputs, (field, lower), known)?.f_sum(None)?;
        // libtorch crashes on a root that needs no gradient, and leaves an unused input's undefined.
        let found = if sum.requires_grad() { Tensor::f_run_backward(&[sum], inputs, true, true)? } else { Vec::new() };
        for (axis, input) in inputs.iter().enumerate() {
            let slope = found.get(axis).filter(|slope| slope.defined()).map(Tensor::shallow_clone);
            known.insert((field, lower.then(axis)), slope.map_or_else(|| input.f_zeros_like(), Ok)?);
        }
    }
    Ok(known[&(field, partial)].shallow_clone())
}

impl Module for TchModule {
    fn initial(&self) -> &[f64] {
        &self.initial
    }

    fn values(&self, query: Query) -> Result<Vec<Vec<f64>>, ModuleError> {
        self.with(query, |_, columns| columns.chunks(1).map(flat).collect())
    }

    fn gradient(&self, query: Query, factors: &[Vec<f64>]) -> Result<Vec<f64>, ModuleError> {
        self.with(query, |variables, columns| {
            let sum = Tensor::f_cat(&columns, 0)?.f_mul(&like(&factors.concat(), &variables[0])?)?.f_sum(None)?;
            flat(&derivatives(&sum, &Vec::from_iter(variables), false)?)
        })
    }
}
