//! A patch's inputs at scattered points.

use seamline_expr::Program;
use seamline_sampling::Cloud;
use tch::Tensor;

use super::body::{Body, Leaves, Trace};
use super::{Place, scaled, sum};
use crate::plan::{Formulas, Reading, evaluate_data};
use crate::{Error, Objective, Patch};

struct Side {
    network: usize,
    rank: i64,
    reading: Reading,
    /// Each body with its inputs.
    bodies: Vec<(Body, Tensor)>,
}

pub(super) struct Scattered {
    sides: Vec<Side>,
    inputs: usize,
}

impl Scattered {
    pub(super) fn new(
        objective: &Objective,
        patch: &Patch,
        cloud: &Cloud,
        formulas: &Formulas,
        place: Place,
    ) -> Result<Self, Error> {
        let mut sides = Vec::new();
        for (side, network) in objective.sides(patch).into_iter().enumerate() {
            let (reading, mut bodies) = (Reading::new(network, side, &formulas.inputs), Vec::new());
            for (body, jet) in reading.jets.iter().enumerate() {
                let seeds = evaluate_data(&Program::new(&jet.of(&network.inputs(body))), cloud);
                bodies.push((Body::new(network, jet), place.upload_seeds(&seeds, jet)?));
            }
            sides.push(Side { network: patch.networks[side], rank: network.rank() as i64, reading, bodies });
        }
        Ok(Self { sides, inputs: formulas.inputs.len() })
    }

    /// One value a point for each input.
    pub(super) fn inputs(&self, leaves: &Leaves, mut trace: Option<&mut Trace>) -> Result<Vec<Tensor>, Error> {
        let mut inputs: Vec<Vec<_>> = (0..self.inputs).map(|_| Vec::new()).collect();
        for side in &self.sides {
            let mut outputs = Vec::new();
            for (index, (body, seeds)) in side.bodies.iter().enumerate() {
                outputs.push(body.forward(leaves.body(side.network, index), seeds, trace.as_deref_mut())?);
            }
            for product in &side.reading.products {
                let mut factors = outputs.iter().zip(&product.channels).map(|(output, &channel)| &output[channel]);
                let first = factors.next().expect("a network has a body").shallow_clone();
                let terms = factors.try_fold(first, |so_far, factor| so_far.f_mul(factor))?;
                let value = terms
                    .f_narrow(1, product.field as i64 * side.rank, side.rank)?
                    .f_sum_dim_intlist(1, false, None)?;
                inputs[product.input].push(scaled(value, product.coefficient));
            }
        }
        inputs.into_iter().map(|products| Ok(sum(products)?.expect("an input has a product"))).collect()
    }
}
