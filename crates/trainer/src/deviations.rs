//! How much each field has varied in the slabs so far, which sets its expected size in the next.

use seamline_collocation::Stream;
use seamline_model::Networks;
use seamline_sampling::Sequence;
use serde::{Deserialize, Serialize};

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::scales::mean_and_deviation;

/// A field's size does not fall below this share of its largest, so that no work goes into resolving what is left of a
/// field that has died away.
const LEAST_SIZE: f64 = 0.03;

/// The points of a subdomain on which a deviation is measured.
const POINTS: usize = 256;

/// The standard deviation of each field over earlier slabs. It is empty before the first has ended.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Deviations(Vec<Deviation>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Deviation {
    /// In the latest slab.
    last: f64,
    /// In any slab.
    largest: f64,
}

impl Deviations {
    /// Takes in the model of one more slab. No deviation becomes zero or huge, whatever the model does.
    pub(crate) fn update(&mut self, discretisation: &Discretisation, model: &Networks) -> Result<(), Error> {
        let rng = &mut discretisation.rng(Stream::Verdict);
        let spread = discretisation.slab.spread(Sequence::LowDiscrepancy);
        let mut values = vec![Vec::new(); model.scales.len()];
        for (subdomain, region) in discretisation.problem().geometry.regions().iter().enumerate() {
            let points = seamline_sampling::interior(region, POINTS, spread, rng)?;
            values.iter_mut().zip(model.fields(subdomain).at(&points)).for_each(|(all, own)| all.extend(own));
        }
        self.0.resize(values.len(), Deviation::default());
        for ((deviation, values), scale) in self.0.iter_mut().zip(&values).zip(&discretisation.scales.fields) {
            deviation.last = mean_and_deviation(values).1.max(1e-3 * scale.size).min(1e6 * scale.size);
            deviation.largest = deviation.largest.max(deviation.last);
        }
        Ok(())
    }

    /// The size that each field is expected to have in the next slab.
    pub(crate) fn sizes(&self) -> Vec<f64> {
        self.0.iter().map(|deviation| deviation.last.max(LEAST_SIZE * deviation.largest)).collect()
    }
}
