//! A run with ranges: its formulas at any values, and the ordinary run at given ones.

use std::collections::BTreeSet;

use rayon::prelude::*;
use seamline_expr::{Expr, Field, Program, Var};
use seamline_problem::{Diagnostics, Range};
use seamline_ranges::{Family, Wanted};
use seamline_sampling::Cloud;

use crate::model::Model;
use crate::outputs::OutputValue;
use crate::run::{Run, Solution};

impl Run {
    /// The run at one value of each of its problem's ranges, so that it can be integrated, exported or drawn.
    ///
    /// Its problem has those values as parameters, and its summary has the outputs there. The verdict and the
    /// estimated errors stay those of the whole ranges. Its formulas may still have a sensitivity such as `diff(T, h)`.
    ///
    /// # Errors
    ///
    /// Unless there is one value within each range.
    pub fn at(&self, values: &[f64]) -> Result<Self, Diagnostics> {
        Range::check(&self.problem.ranges, values)?;
        let Some(family) = self.family() else { return Ok(self.clone()) };
        let Solution { summary, history, .. } = &self.solution;
        let mut summary = summary.clone();
        summary.outputs = self.outputs_at(values)?;
        let model = Model::Family { family: family.clone(), values: Some(values.to_vec()) };
        let solution = Solution { model, summary, history: history.clone(), modes: Vec::new() };
        Ok(Self { problem: self.problem.at_with_sensitivities(values)?, solution })
    }

    /// The outputs, with their errors, at one value of each range. It takes microseconds.
    ///
    /// # Errors
    ///
    /// Unless there is one value within each range.
    pub fn outputs_at(&self, values: &[f64]) -> Result<Vec<OutputValue>, Diagnostics> {
        Range::check(&self.problem.ranges, values)?;
        let Some(family) = self.family() else { return Ok(self.solution.summary.outputs.clone()) };
        let output = |(index, value): (usize, f64)| OutputValue {
            name: self.problem.outputs[index].name.clone(),
            value,
            error: family.output_error(index, value),
        };
        Ok(family.outputs(values, None).into_iter().enumerate().map(output).collect())
    }

    /// The solutions over the ranges, if the problem has any.
    pub fn family(&self) -> Option<&std::sync::Arc<Family>> {
        match &self.solution.model {
            Model::Family { family, values: None } => Some(family),
            _ => None,
        }
    }
}

pub(crate) struct FamilySampler<'a> {
    family: &'a Family,
    /// The values of the ranges, unless the points have them.
    values: Option<&'a [f64]>,
    /// The subdomain on each side, with what the formulas read of it, ascending.
    sides: Vec<(usize, Vec<Wanted>)>,
    program: Program,
}

impl<'a> FamilySampler<'a> {
    /// The points that one thread takes at a time.
    const BLOCK: usize = 1024;

    pub(crate) fn new(family: &'a Family, values: Option<&'a [f64]>, subdomains: &[usize], formulas: &[Expr]) -> Self {
        let side = |(side, &subdomain): (usize, &usize)| {
            let fields = formulas.iter().flat_map(Expr::fields).filter(|field| field.interface_side() == side);
            (subdomain, Vec::from_iter(BTreeSet::from_iter(fields.map(wanted))))
        };
        Self {
            family,
            values,
            sides: subdomains.iter().enumerate().map(side).collect(),
            program: Program::new(formulas),
        }
    }

    pub(crate) fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        let axes = self.family.members()[0].cells.cells()[0].bounds().len();
        let formulas = self.program.outputs().len();
        if points.is_empty() || (self.values.is_none() && points.coordinates.len() < axes + self.family.ranges().len())
        {
            return vec![vec![f64::NAN; points.len()]; formulas];
        }
        // Rows with the same values of the ranges share their weights. Along a Morton curve, they meet few cells.
        let mut order = points.z_order(axes);
        let ranges = if self.values.is_some() { &[] } else { &points.coordinates[axes..] };
        let (moving, others) = self.family.ranges().iter().zip(ranges).partition::<Vec<_>, _>(|own| own.0.moves_shapes);
        if !ranges.is_empty() {
            let key = |point: usize| moving.iter().chain(&others).map(move |(_, column)| column[point].to_bits());
            order.sort_by(|&a, &b| key(a).cmp(key(b)));
        }
        let in_block = |block: &[usize]| self.in_block(&points.select(block), axes);
        let blocks: Vec<_> = order.par_chunks(Self::BLOCK).map(in_block).collect();
        crate::sampler::in_given_order(&order, &blocks, formulas)
    }

    fn in_block(&self, points: &Cloud, axes: usize) -> Vec<Vec<f64>> {
        let values = match self.values {
            Some(values) => values.iter().map(|&value| vec![value; points.len()]).collect(),
            None => points.coordinates[axes..][..self.family.ranges().len()].to_vec(),
        };
        let evaluate = |(subdomain, wanted): &(usize, Vec<Wanted>)| match wanted.is_empty() {
            true => Vec::new(),
            false => self.family.evaluate(*subdomain, wanted, &points.coordinates[..axes], &values),
        };
        let fields = Vec::from_iter(self.sides.iter().map(evaluate));
        self.program.evaluate(points.len(), |var| match var {
            Var::Coordinate(axis) => &points.coordinates[axis],
            Var::Normal(axis) => &points.normals[axis],
            Var::Column(range) => &values[range],
            Var::Field(field) => {
                let column = self.sides[field.interface_side()].1.binary_search(&wanted(field));
                &fields[field.interface_side()][column.expect("every field in the formulas is wanted")]
            }
            _ => unreachable!("a problem with ranges has no unknown constants"),
        })
    }
}

fn wanted(field: Field) -> Wanted {
    Wanted { field: field.index, partial: field.partial, by: field.sensitivity() }
}
