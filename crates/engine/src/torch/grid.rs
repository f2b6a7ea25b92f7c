//! A patch's inputs on a tensor grid, from the tables of separable bodies.

use std::collections::BTreeMap;

use tch::Tensor;

use super::{Place, scaled};
use crate::plan::{AxisPoints, Formulas, Input, intern};
use crate::{Error, Objective, Patch};

/// What the grids ask of each body, by network and axis.
pub(super) type Axes = BTreeMap<(usize, usize), AxisPoints>;

/// One derivative of one field's factors, at the points of one of the grid's axes.
struct Tap {
    table: (usize, usize),
    order: usize,
    places: Tensor,
    /// The first of the field's columns, and their number; `None` where they are all the columns.
    columns: Option<(i64, i64)>,
}

pub(super) struct Grid {
    taps: Vec<Tap>,
    /// For each input, the coefficient and the tap on each axis of each of its products.
    inputs: Vec<Vec<(f64, Vec<usize>)>>,
}

impl Grid {
    pub(super) fn new(
        objective: &Objective,
        patch: &Patch,
        grid: &seamline_sampling::Grid,
        formulas: &Formulas,
        axes: &mut Axes,
        place: Place,
    ) -> Result<Self, Error> {
        let mut keys = Vec::new();
        let products = |input: &Input| {
            let mut taps = |orders: &[u8]| {
                let tap = |axis| {
                    intern(&mut keys, (patch.networks[input.side], input.field, axis, usize::from(orders[axis])))
                };
                (0..grid.axes.len()).map(tap).collect()
            };
            input.operator.0.iter().map(|&(partial, coefficient)| (coefficient, taps(&partial.0))).collect()
        };
        let inputs = formulas.inputs.iter().map(products).collect();
        let mut taps = Vec::new();
        for (network, field, axis, order) in keys {
            let places = axes.entry((network, axis)).or_default().request(&grid.axes[axis], order);
            let places = Tensor::f_from_slice(&Vec::from_iter(places.into_iter().map(|place| place as i64)))?;
            let (fields, rank) = (objective.networks[network].fields, objective.networks[network].rank() as i64);
            let columns = (fields > 1).then_some((field as i64 * rank, rank));
            taps.push(Tap { table: (network, axis), order, places: places.f_to_device(place.1)?, columns });
        }
        Ok(Self { taps, inputs })
    }

    /// One value a point for each input, the last axis running fastest.
    pub(super) fn inputs(&self, tables: &BTreeMap<(usize, usize), Vec<Tensor>>) -> Result<Vec<Tensor>, Error> {
        let mut taps = Vec::new();
        for tap in &self.taps {
            let rows = tables[&tap.table][tap.order].f_index_select(0, &tap.places)?;
            taps.push(if let Some((first, rank)) = tap.columns { rows.f_narrow(1, first, rank)? } else { rows });
        }
        self.inputs.iter().map(|products| contract(products, &taps)).collect()
    }
}

/// Joins the products along the rank, so that one matrix product with the last axis finishes the input.
fn contract(products: &[(f64, Vec<usize>)], taps: &[Tensor]) -> Result<Tensor, Error> {
    let factors = |axis: usize| {
        let factor =
            |(c, own): &(f64, Vec<usize>)| scaled(taps[own[axis]].shallow_clone(), if axis == 0 { *c } else { 1.0 });
        let mut factors: Vec<Tensor> = products.iter().map(factor).collect::<Result<_, _>>()?;
        Ok::<_, Error>(if factors.len() == 1 { factors.remove(0) } else { Tensor::f_cat(&factors, 1)? })
    };
    let last = products[0].1.len() - 1;
    let mut leading = factors(0)?;
    for axis in 1..last {
        leading = leading.f_unsqueeze(1)?.f_mul(&factors(axis)?)?.f_flatten(0, 1)?;
    }
    Ok(leading.f_linear::<Tensor>(&factors(last)?, None)?.f_view([-1])?)
}
