//! A model in the form in which the cells judge it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use seamline_cells::Subject;
use seamline_expr::{Expr, Field, Partial, Var};
use seamline_model::Model;
use seamline_sampling::Cloud;

/// The work of one derivative of a network at one point, for each of the network's parameters.
const WORK_PER_PARAMETER: f64 = 4.0;

/// Hands a model to `judge`. Each set of derivatives that it asks for is compiled once.
pub(crate) fn with_subject<T>(model: &Model, judge: impl FnOnce(Subject) -> T) -> T {
    let samplers = Mutex::new(BTreeMap::new());
    let derivatives = |subdomain: usize, wanted: &[(usize, Partial)], points: &Cloud| {
        let compile = || {
            let formula = |&(index, partial): &(usize, Partial)| Var::Field(Field { side: 0, index, partial }).into();
            Arc::new(model.sampler(&[subdomain], &wanted.iter().map(formula).collect::<Vec<Expr>>()))
        };
        let mut known = samplers.lock().unwrap_or_else(PoisonError::into_inner);
        let sampler = Arc::clone(known.entry((subdomain, wanted.to_vec())).or_insert_with(compile));
        drop(known);
        sampler.at(points)
    };
    let networks = model.as_networks();
    let parameters_each = networks.map_or(0, |own| own.parameters.len() / own.networks.len());
    judge(Subject {
        derivatives: &derivatives,
        unknowns: &model.inferred(),
        cuts: networks.map_or(&[], |own| &own.cuts),
        work_per_value: WORK_PER_PARAMETER * parameters_each as f64,
    })
}
