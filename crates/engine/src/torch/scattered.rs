//! The inputs of a stack of patches at scattered points.

use std::collections::BTreeMap;

use seamline_expr::Program;
use seamline_sampling::Cloud;
use tch::{TchError, Tensor};

use super::Place;
use super::body::{self, Bodies, Trace};
use super::copies::{Layout, Requests};
use super::stack::{Factors, Selection, all_alike};
use crate::Patch;
use crate::plan::{Formulas, Reading, evaluate_data};

/// Which input a product adds to, the first of its field's rows and their number, and its channel in each body.
#[derive(Clone, PartialEq)]
struct Product {
    input: usize,
    rows: (i64, i64),
    channels: Vec<usize>,
}

/// One network of one patch, before it joins a stack.
pub(super) struct Plan<'a> {
    bodies: Vec<body::Plan<'a>>,
    products: Vec<Product>,
    coefficients: Vec<f64>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(layout: &Layout<'a>, patch: &Patch, side: usize, cloud: &Cloud, formulas: &Formulas) -> Self {
        let network = &layout.objective.networks[patch.networks[side]];
        let (Reading { jets, products }, rank) = (Reading::new(network, side, &formulas.inputs), network.rank() as i64);
        let bodies = jets.iter().enumerate().map(|(body, jet)| {
            let seeds = evaluate_data(&Program::new(&jet.of(&network.inputs(body))), cloud);
            body::Plan::new(network, layout.origin(patch.networks[side], body, patch.term), jet, seeds)
        });
        let products = products.into_iter().map(|product| {
            let rows = (product.field as i64 * rank, rank);
            (Product { input: product.input, rows, channels: product.channels }, product.coefficient)
        });
        let (products, coefficients) = products.unzip();
        Self { bodies: bodies.collect(), products, coefficients }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.products == other.products && all_alike(&self.bodies, &other.bodies, body::Plan::is_like)
    }
}

/// One side of a stack of patches.
pub(super) struct Side {
    bodies: Vec<Bodies>,
    products: Vec<(Product, Factors)>,
}

impl Side {
    pub(super) fn new(plans: &[&Plan], requests: &mut Requests, place: Place) -> Result<Self, TchError> {
        let (mut bodies, mut products) = (Vec::new(), Vec::new());
        for body in 0..plans[0].bodies.len() {
            bodies.push(Bodies::new(&Vec::from_iter(plans.iter().map(|plan| &plan.bodies[body])), requests, place)?);
        }
        for (index, product) in plans[0].products.iter().enumerate() {
            let coefficients = Vec::from_iter(plans.iter().map(|plan| plan.coefficients[index]));
            products.push((product.clone(), Factors::new(&coefficients, 2, place)?));
        }
        Ok(Self { bodies, products })
    }
}

/// Each input, as `[patch][point]`.
pub(super) fn inputs(
    sides: &[Side],
    leaves: &[Tensor],
    selection: &Selection,
    mut trace: Option<&mut Trace>,
) -> Result<Vec<Tensor>, TchError> {
    let mut inputs = BTreeMap::<usize, Tensor>::new();
    for side in sides {
        let forward = |bodies: &Bodies| bodies.forward(leaves, selection, trace.as_deref_mut());
        let outputs: Vec<Vec<Tensor>> = side.bodies.iter().map(forward).collect::<Result<_, _>>()?;
        for (Product { input, rows: (first_row, rank), channels }, coefficients) in &side.products {
            let mut factors = outputs.iter().zip(channels).map(|(output, &channel)| &output[channel]);
            let first = factors.next().expect("a network has a body").shallow_clone();
            let terms = factors.try_fold(first, |so_far, factor| so_far.f_mul(factor))?;
            let value = terms.f_narrow(2, *first_row, *rank)?.f_sum_dim_intlist(2, false, None)?;
            let value = coefficients.times(&value, selection)?;
            let sum = if let Some(so_far) = inputs.get(input) { so_far.f_add(&value)? } else { value };
            inputs.insert(*input, sum);
        }
    }
    Ok(inputs.into_values().collect())
}
