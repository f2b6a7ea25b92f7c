//! The inputs of a stack of patches on tensor grids, from the tables of separable bodies.

use std::collections::BTreeMap;

use seamline_nets::Jet;
use tch::{TchError, Tensor};

use super::Place;
use super::body::{self, Bodies};
use super::copies::{Layout, Origin, Requests};
use super::stack::{self, Factors, Selection, all_alike};
use crate::Patch;
use crate::plan::{AxisPoints, Formulas, Input, intern};

/// What the grids ask of each body.
pub(super) type Axes = BTreeMap<Origin, AxisPoints>;

/// The bodies that grids read, each at the union of their points. Like bodies of any network and axis share a stack.
pub(super) struct Tables {
    stacks: Vec<Bodies>,
    /// Each body's stack, and where its points start there.
    homes: BTreeMap<Origin, (usize, usize)>,
}

impl Tables {
    pub(super) fn new(layout: &Layout, axes: Axes, requests: &mut Requests, place: Place) -> Result<Self, TchError> {
        let plan = |(origin, points): (Origin, AxisPoints)| {
            let (network, jet) = (&layout.objective.networks[origin.network], Jet::along(origin.body, points.order));
            body::Plan::new(network, origin, &jet, points.seeds(network, origin.body))
        };
        let (mut stacks, mut homes) = (Vec::new(), BTreeMap::new());
        for plans in stack::sort(axes.into_iter().map(plan).collect(), body::Plan::points, body::Plan::is_like) {
            for (index, plan) in plans.iter().enumerate() {
                homes.insert(plan.origin, (stacks.len(), index * plans[0].points()));
            }
            stacks.push(Bodies::new(&Vec::from_iter(&plans), requests, place)?);
        }
        Ok(Self { stacks, homes })
    }

    /// For each stack and order of derivative, the outputs at the points of one body after another.
    pub(super) fn forward(&self, leaves: &[Tensor]) -> Result<Vec<Vec<Tensor>>, TchError> {
        let table = |bodies: &Bodies| {
            bodies.forward(leaves, &Selection::ALL, None)?.iter().map(|channel| channel.f_flatten(0, 1)).collect()
        };
        self.stacks.iter().map(table).collect()
    }
}

/// One derivative of one field's factors.
#[derive(Clone, Copy, PartialEq)]
struct Tap {
    order: usize,
    /// The first of the field's columns, and their number; `None` where they are all the columns.
    columns: Option<(i64, i64)>,
}

/// One patch, before it joins a stack.
pub(super) struct Plan {
    /// Each with its body, and the places in that body's table of the points of one of the grid's axes.
    taps: Vec<(Tap, Origin, Vec<usize>)>,
    /// For each input, the coefficient and the tap on each axis of each of its products.
    inputs: Vec<Vec<(f64, Vec<usize>)>>,
}

impl Plan {
    pub(super) fn new(layout: &Layout, patch: &Patch, grid: &[Vec<f64>], formulas: &Formulas, axes: &mut Axes) -> Self {
        let mut keys = Vec::new();
        let products = |input: &Input| {
            let mut taps = |orders: &[u8]| {
                let tap = |axis| intern(&mut keys, (input.side, input.field, axis, usize::from(orders[axis])));
                (0..grid.len()).map(tap).collect()
            };
            input.operator.0.iter().map(|&(partial, coefficient)| (coefficient, taps(&partial.0))).collect()
        };
        let inputs = formulas.inputs.iter().map(products).collect();
        let tap = |(side, field, axis, order): (usize, usize, usize, usize)| {
            let origin = layout.origin(patch.networks[side], axis, patch.term);
            let network = &layout.objective.networks[origin.network];
            let columns = (network.fields > 1).then_some(((field * network.rank()) as i64, network.rank() as i64));
            (Tap { order, columns }, origin, axes.entry(origin).or_default().request(&grid[axis], order))
        };
        Self { taps: keys.into_iter().map(tap).collect(), inputs }
    }

    pub(super) fn is_like(&self, other: &Self, tables: &Tables) -> bool {
        let shape = |(tap, origin, places): &(Tap, Origin, Vec<usize>)| (*tap, tables.homes[origin].0, places.len());
        all_alike(&self.taps, &other.taps, |this, that| shape(this) == shape(that))
            && all_alike(&self.inputs, &other.inputs, |these, those| all_alike(these, those, |a, b| a.1 == b.1))
    }
}

pub(super) struct Grids {
    /// Each with its stack of tables, and its rows there as `[patch][point]`.
    taps: Vec<(Tap, usize, Tensor)>,
    inputs: Vec<Vec<(Factors, Vec<usize>)>>,
}

impl Grids {
    pub(super) fn new(plans: &[&Plan], tables: &Tables, place: Place) -> Result<Self, TchError> {
        let mut taps = Vec::new();
        for (index, (tap, origin, _)) in plans[0].taps.iter().enumerate() {
            let own = plans.iter().map(|plan| &plan.taps[index]);
            let rows = own.flat_map(|(_, origin, places)| places.iter().map(|place| tables.homes[origin].1 + place));
            taps.push((*tap, tables.homes[origin].0, place.upload_indices(rows)?.f_view([plans.len() as i64, -1])?));
        }
        let product = |input: usize, product: usize| {
            let coefficients = Vec::from_iter(plans.iter().map(|plan| plan.inputs[input][product].0));
            Ok((Factors::new(&coefficients, 3, place)?, plans[0].inputs[input][product].1.clone()))
        };
        let input = |input: usize| (0..plans[0].inputs[input].len()).map(|index| product(input, index)).collect();
        Ok(Self { taps, inputs: (0..plans[0].inputs.len()).map(input).collect::<Result<_, TchError>>()? })
    }

    /// Each input, as `[patch][point]` with the last axis running fastest.
    pub(super) fn inputs(&self, tables: &[Vec<Tensor>], selection: &Selection) -> Result<Vec<Tensor>, TchError> {
        let mut taps = Vec::new();
        for (Tap { order, columns }, stack, rows) in &self.taps {
            let rows = selection.of(rows)?;
            let values = tables[*stack][*order].f_index_select(0, &rows.f_view([-1])?)?.f_unflatten(0, rows.size())?;
            taps.push(if let Some((first, rank)) = *columns { values.f_narrow(2, first, rank)? } else { values });
        }
        self.inputs.iter().map(|products| contract(products, &taps, selection)).collect()
    }
}

/// Joins the products along the rank, so that one matrix product with the last axis finishes the input.
fn contract(products: &[(Factors, Vec<usize>)], taps: &[Tensor], selection: &Selection) -> Result<Tensor, TchError> {
    let factors = |axis: usize| {
        let factor = |(coefficients, own): &(Factors, Vec<usize>)| match axis {
            0 => coefficients.times(&taps[own[0]], selection),
            _ => Ok(taps[own[axis]].shallow_clone()),
        };
        let mut factors: Vec<Tensor> = products.iter().map(factor).collect::<Result<_, _>>()?;
        if factors.len() == 1 { Ok(factors.remove(0)) } else { Tensor::f_cat(&factors, 2) }
    };
    let last = products[0].1.len() - 1;
    let mut leading = factors(0)?;
    for axis in 1..last {
        leading = leading.f_unsqueeze(2)?.f_mul(&factors(axis)?.f_unsqueeze(1)?)?.f_flatten(1, 2)?;
    }
    leading.f_bmm(&factors(last)?.f_transpose(1, 2)?)?.f_flatten(1, 2)
}
