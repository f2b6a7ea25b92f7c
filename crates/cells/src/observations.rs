//! The observations of a problem, as one list with weights.

use seamline_expr::Expr;
use seamline_geometry::Point;
use seamline_problem::Problem;
use seamline_sampling::Cloud;

/// One observed value.
pub(crate) struct Observation {
    pub(crate) position: Point,
    pub(crate) instant: Option<f64>,
    /// Its position among the [formulas](Observations::formulas).
    pub(crate) formula: usize,
    pub(crate) value: f64,
    /// The weights make the sum of squared misfits a mean square, relative to the variation of the observations.
    pub(crate) weight: f64,
}

/// All observed values.
pub(crate) struct Observations {
    pub(crate) list: Vec<Observation>,
    /// The formulas that are observed, each with the name of its field or column.
    pub(crate) formulas: Vec<(String, Expr)>,
    /// The standard deviation of a weighted value, if every table states its noise.
    pub(crate) stated_noise: Option<f64>,
}

/// The readings of one quantity in one table and subdomain.
pub(crate) struct Column<'p> {
    name: &'p str,
    pub(crate) formula: Expr,
    points: &'p Cloud,
    values: &'p [f64],
    noise: Option<&'p [f64]>,
}

/// All columns of readings.
pub(crate) fn measured(problem: &Problem) -> impl Iterator<Item = Column<'_>> {
    problem.subdomains.iter().flat_map(|subdomain| &subdomain.data).flat_map(|table| {
        let quantities = table.quantities(&problem.fields).zip(&table.values).zip(&table.noise);
        quantities.filter_map(|(((name, formula), values), noise)| {
            Some(Column { name, formula, points: &table.points, values: values.as_ref()?, noise: noise.as_deref() })
        })
    })
}

impl Observations {
    /// A value is weighed by the inverse of its noise. Unless all state that, noise is taken to be the same share of each
    /// quantity's variation.
    pub(crate) fn new(problem: &Problem) -> Self {
        let dimension = problem.coordinates.len();
        let mut list = Vec::new();
        let mut noises = Vec::new();
        let mut formulas: Vec<(String, Expr)> = Vec::new();
        for Column { name, formula, points, values, noise } in measured(problem) {
            let own = (name.to_owned(), formula);
            let formula = formulas.iter().position(|known| *known == own).unwrap_or_else(|| {
                formulas.push(own);
                formulas.len() - 1
            });
            for (row, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
                let instant = points.coordinates.get(dimension).map(|times| times[row]);
                list.push(Observation {
                    position: points.position(row, dimension),
                    instant,
                    formula,
                    value,
                    weight: 0.0,
                });
                noises.push(noise.map(|noise| noise[row]));
            }
        }
        // Each subdomain may read a quantity's formula in its own way.
        let of_quantity = |(name, _): &(String, Expr)| {
            let own = list.iter().filter(|own| formulas[own.formula].0 == *name);
            variation(&Vec::from_iter(own.map(|own| own.value)))
        };
        let variations = Vec::from_iter(formulas.iter().map(of_quantity));
        let shares = Vec::from_iter(
            list.iter().zip(&noises).filter_map(|(own, noise)| Some((*noise)? / variations[own.formula])),
        );
        let typical = if shares.is_empty() {
            1.0
        } else {
            (shares.len() as f64 / shares.iter().map(|share| share.powi(-2)).sum::<f64>()).sqrt()
        };
        let weighted_noise = typical / (list.len() as f64).sqrt();
        for (own, noise) in list.iter_mut().zip(&noises) {
            own.weight = weighted_noise / noise.unwrap_or(typical * variations[own.formula]);
        }
        Self {
            stated_noise: (!list.is_empty() && shares.len() == list.len()).then_some(weighted_noise),
            list,
            formulas,
        }
    }
}

/// The root mean square about the value nearest to zero, or else the level of values that do not vary, or else one.
fn variation(values: &[f64]) -> f64 {
    let [least, most] = values.iter().fold([f64::MAX, f64::MIN], |[least, most], &x| [least.min(x), most.max(x)]);
    let offset = 0f64.max(least).min(most);
    let variation = (values.iter().map(|value| (value - offset).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
    [variation, offset.abs()].into_iter().find(|size| *size > 0.0 && !values.is_empty()).unwrap_or(1.0)
}
