//! The observations of a problem, as one list with weights.

use seamline_geometry::Point;
use seamline_problem::Problem;

/// One observed value.
pub(crate) struct Observation {
    pub(crate) position: Point,
    pub(crate) instant: Option<f64>,
    pub(crate) field: usize,
    pub(crate) value: f64,
    /// The weights make the sum of squared misfits a mean square, relative to the variation of the observations.
    pub(crate) weight: f64,
}

/// All observed values.
pub(crate) struct Observations {
    pub(crate) list: Vec<Observation>,
    /// The standard deviation of a weighted value, if every table states its noise.
    pub(crate) stated_noise: Option<f64>,
}

impl Observations {
    /// A value is weighed by the inverse of its noise. Unless all state that, noise is taken to be the same share of each
    /// field's variation.
    pub(crate) fn new(problem: &Problem) -> Self {
        let dimension = problem.coordinates.len();
        let mut list = Vec::new();
        let mut noises = Vec::new();
        for table in problem.subdomains.iter().flat_map(|subdomain| &subdomain.data) {
            for (field, values) in table.values.iter().enumerate() {
                for (row, &value) in values.iter().flatten().enumerate().filter(|(_, value)| value.is_finite()) {
                    let instant = table.points.coordinates.get(dimension).map(|times| times[row]);
                    list.push(Observation {
                        position: table.points.position(row, dimension),
                        instant,
                        field,
                        value,
                        weight: 0.0,
                    });
                    noises.push(table.noise[field].as_ref().map(|noise| noise[row]));
                }
            }
        }
        let of_field =
            |field| variation(&Vec::from_iter(list.iter().filter(|own| own.field == field).map(|own| own.value)));
        let variations = Vec::from_iter((0..problem.fields.len()).map(of_field));
        let shares =
            Vec::from_iter(list.iter().zip(&noises).filter_map(|(own, noise)| Some((*noise)? / variations[own.field])));
        let typical = if shares.is_empty() {
            1.0
        } else {
            (shares.len() as f64 / shares.iter().map(|share| share.powi(-2)).sum::<f64>()).sqrt()
        };
        let weighted_noise = typical / (list.len() as f64).sqrt();
        for (own, noise) in list.iter_mut().zip(&noises) {
            own.weight = weighted_noise / noise.unwrap_or(typical * variations[own.field]);
        }
        Self { stated_noise: (!list.is_empty() && shares.len() == list.len()).then_some(weighted_noise), list }
    }
}

/// The root mean square about the value nearest to zero, or else the level of values that do not vary, or else one.
fn variation(values: &[f64]) -> f64 {
    let [least, most] = values.iter().fold([f64::MAX, f64::MIN], |[least, most], &x| [least.min(x), most.max(x)]);
    let offset = 0f64.max(least).min(most);
    let variation = (values.iter().map(|value| (value - offset).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
    [variation, offset.abs()].into_iter().find(|size| *size > 0.0 && !values.is_empty()).unwrap_or(1.0)
}
