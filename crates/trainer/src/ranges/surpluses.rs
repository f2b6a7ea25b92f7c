//! How much each member has changed the interpolant, on points that are the same for all members.

use rayon::prelude::*;
use seamline_cells::Sample;
use seamline_pde_zoo::Problem;
use seamline_ranges::{Family, Member};

use super::Remarks;
use crate::error::Error;

/// The surpluses of a family, as far as it has been [followed](Self::follow).
#[derive(Default)]
pub(super) struct Surpluses {
    /// Points of the first member's cells.
    samples: Vec<Sample>,
    /// By node: each field at all the points, times the roots of their weights; the outline; and the outputs.
    values: Vec<Vec<f64>>,
    fields: usize,
    points: usize,
    outputs: usize,
}

impl Surpluses {
    /// Takes in the members that are new.
    pub(super) fn follow(&mut self, problem: &Problem, family: &Family) -> Result<(), Error> {
        if let (Some(first), true) = (family.members().first(), self.values.is_empty()) {
            self.samples = seamline_cells::sample(problem, &first.cells)?;
            self.points = self.samples.iter().map(|sample| sample.weights.len()).sum();
            self.fields = problem.fields.len();
            self.outputs = problem.outputs.len();
        }
        let new: Vec<_> =
            family.members()[self.values.len()..].par_iter().map(|own| self.sampled(family, own)).collect();
        for values in new {
            self.values.push(family.grid().surplus(&self.values, values));
        }
        Ok(())
    }

    /// By node, the largest surplus of a field or of the outline, relative to the largest size that each has anywhere.
    pub(super) fn of_fields(&self, remarks: &[Remarks]) -> Vec<f64> {
        let sizes = largest_sizes(remarks, self.fields);
        let outline = |values: &[f64]| norm(&values[self.fields * self.points..values.len() - self.outputs]);
        let of_node = |values: &Vec<f64>| {
            let fields = values.chunks(self.points).zip(&sizes).map(|(own, size)| norm(own) / size);
            fields.fold(outline(values) / outline(&self.values[0]).max(f64::MIN_POSITIVE), f64::max)
        };
        self.values.iter().map(of_node).collect()
    }

    /// The same for the outputs. A surplus counts only as far as it is above the output's own error at that node.
    pub(super) fn of_outputs(&self, family: &Family, remarks: &[Remarks]) -> Vec<f64> {
        let sizes = Vec::from_iter((0..self.outputs).map(|output| sizes_of_output(family, output).last().copied()));
        let of_node = |(values, remarks): (&Vec<f64>, &Remarks)| {
            let outputs = values[values.len() - self.outputs..].iter().zip(&remarks.output_errors).zip(&sizes);
            let shares = outputs.filter_map(|((surplus, &error), &size)| Some((surplus.abs() - error?) / size?));
            shares.fold(0.0, f64::max)
        };
        self.values.iter().zip(remarks).map(of_node).collect()
    }

    /// By field, the size of its change across the range along which it changes fastest at some values.
    pub(super) fn rates(&self, family: &Family, values: &[f64]) -> Vec<f64> {
        let mut rates = vec![0.0; self.fields];
        for (index, (range, &value)) in family.ranges().iter().zip(values).enumerate() {
            let mut slope = vec![0.0; self.fields * self.points];
            for (factor, surplus) in family.basis(values, Some(index)).into_iter().zip(&self.values) {
                slope.iter_mut().zip(surplus).for_each(|(slope, surplus)| *slope += factor * surplus);
            }
            // A range runs from the position -1 to 1.
            let across = slope.chunks(self.points).map(|own| 2.0 * norm(own) / range.slope(value));
            rates.iter_mut().zip(across).for_each(|(rate, across): (&mut f64, _)| *rate = rate.max(across));
        }
        rates
    }

    fn sampled(&self, family: &Family, member: &Member) -> Vec<f64> {
        let in_sample = |own: &Sample| family.fields_of(member, own.subdomain, &own.points.coordinates);
        let columns = Vec::from_iter(self.samples.iter().map(in_sample));
        let mut values = Vec::new();
        for field in 0..self.fields {
            for (sample, columns) in self.samples.iter().zip(&columns) {
                values.extend(columns[field].iter().zip(&sample.weights).map(|(value, weight)| value * weight.sqrt()));
            }
        }
        values.extend(family.outline(member));
        values.extend(member.outputs.iter().map(|output| output.unwrap_or(f64::NAN)));
        values
    }
}

/// By field, the largest size that it has in any member.
pub(super) fn largest_sizes(remarks: &[Remarks], fields: usize) -> Vec<f64> {
    (0..fields).map(|field| remarks.iter().map(|own| own.sizes[field]).fold(f64::MIN_POSITIVE, f64::max)).collect()
}

/// The magnitudes that an output has at the nodes, ascending.
pub(super) fn sizes_of_output(family: &Family, output: usize) -> Vec<f64> {
    let mut sizes = Vec::from_iter(family.members().iter().filter_map(|member| member.outputs[output]).map(f64::abs));
    sizes.sort_by(f64::total_cmp);
    sizes
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}
