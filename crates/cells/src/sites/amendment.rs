//! What is put in place of a site's own misfits where its points [miss something](crate::missed).

use super::Site;
use crate::dense::add_scaled;
use crate::misfits::Values;

/// The changes to one site. The default is none.
#[derive(Default)]
pub(crate) struct Amendment {
    /// By misfit, what to add at each point, so that its moments are the true ones.
    pub(crate) shifts: Vec<Vec<f64>>,
    /// By misfit, the mean square of what is too narrow for any moment to show.
    pub(crate) squares: Vec<f64>,
    /// By misfit, the part of its shift that is for peaks in formulas of the coordinates.
    pub(crate) at_peaks: Vec<f64>,
    pub(crate) tangents: Vec<Tangent>,
}

/// A point at which the misfits are linearised about the solution that is measured.
///
/// A point that lands on the flank of a narrow peak would otherwise pin the fields there, and hide their error.
pub(crate) struct Tangent {
    pub(crate) point: usize,
    /// That solution's value of each input.
    pub(crate) inputs: Vec<f64>,
    /// By term, its slope, held within the range that it has away from the peak.
    pub(crate) slopes: Vec<f64>,
}

impl Amendment {
    /// Adds a constant to each misfit of a site with so many points.
    pub(crate) fn shift_by(&mut self, means: &[f64], points: usize) {
        self.shifts.resize(means.len().max(self.shifts.len()), vec![0.0; points]);
        for (shifts, mean) in self.shifts.iter_mut().zip(means) {
            shifts.iter_mut().for_each(|shift| *shift += mean);
        }
    }
}

impl Site<'_> {
    /// A column for each misfit.
    pub(crate) fn residuals(&self, mut values: Values) -> Vec<Vec<f64>> {
        let mut shifts = self.amendment.shifts.clone();
        for Tangent { point, inputs, slopes } in &self.amendment.tangents {
            for (term, slope) in self.misfits.terms.iter().zip(slopes) {
                let input = self.misfits.inputs.partition_point(|other| *other < term.input);
                shifts[term.misfit][*point] += slope * (values.inputs[input][*point] - inputs[input]);
            }
            values.inputs.iter_mut().zip(inputs).for_each(|(column, &input)| column[*point] = input);
        }
        let mut residuals = self.misfits.residuals(&values);
        residuals.iter_mut().zip(&shifts).for_each(|(column, shifts)| add_scaled(column, 1.0, shifts));
        residuals
    }

    /// A column for the slope of each term.
    pub(crate) fn slopes(&self, values: &Values) -> Vec<Vec<f64>> {
        let mut columns = self.misfits.slopes(values);
        for Tangent { point, slopes, .. } in &self.amendment.tangents {
            columns.iter_mut().zip(slopes).for_each(|(column, &slope)| column[*point] = slope);
        }
        columns
    }
}
