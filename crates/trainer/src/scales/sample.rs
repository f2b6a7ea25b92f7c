//! Formulas at a few of a site's points, with the fields held fixed.

use seamline_collocation::Site;
use seamline_engine::{Points, evaluate_data};
use seamline_expr::{Expr, Field, Program, Var};
use seamline_sampling::Cloud;

/// The points of a site that sizes are estimated from.
pub(super) const SAMPLE: usize = 1024;

/// The fewest points to which the sample of a long formula is thinned.
const LEAST_SAMPLE: usize = 64;
/// A sample is thinned if evaluating its formulas would take more operations than this.
const MOST_OPERATIONS: usize = 1 << 22;

const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// A formula with each field and derivative replaced by a number.
pub(crate) fn held(formula: &Expr, state: impl Fn(Field) -> f64) -> Expr {
    formula.substitute(|var| if let Var::Field(field) = var { Some(state(field).into()) } else { None })
}

/// The finite values of each formula, with the fields held at `state`.
pub(crate) fn sample(site: &Site, formulas: &[Expr], state: impl Fn(Field) -> f64) -> Vec<Vec<f64>> {
    let program = Program::new(&Vec::from_iter(formulas.iter().map(|formula| held(formula, &state))));
    let mut cloud = thin(&site.points);
    let affordable = (MOST_OPERATIONS / program.instructions().len().max(1)).max(LEAST_SAMPLE);
    if cloud.len() > affordable {
        cloud = cloud
            .select(&Vec::from_iter((0..affordable).map(|index| scattered_index(index, GOLDEN_RATIO, cloud.len()))));
    }
    let mut columns = evaluate_data(&program, &cloud);
    columns.iter_mut().for_each(|column| column.retain(|value| value.is_finite()));
    columns
}

/// The root mean square; zero for no values.
pub(crate) fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len().max(1) as f64).sqrt()
}

pub(crate) fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, rms(&Vec::from_iter(values.iter().map(|value| value - mean))))
}

/// At most [`SAMPLE`] points from all over a site.
fn thin(points: &Points) -> Cloud {
    let count = points.count().min(SAMPLE);
    match points {
        Points::Scattered(cloud) | Points::Weighted(cloud, _) => {
            cloud.select(&Vec::from_iter((0..count).map(|index| index * cloud.len() / count)))
        }
        Points::Grid(grid) => {
            let column = |(axis, step): (&Vec<f64>, f64)| {
                (0..count).map(|index| axis[scattered_index(index, step, axis.len())]).collect()
            };
            let irrational_steps = [2.0, 3.0, 7.0, 11.0].map(f64::sqrt);
            Cloud::new(grid.axes.iter().zip(irrational_steps).map(column).collect())
        }
    }
}

/// The term `index` of a sequence that covers `0..len` evenly, by an irrational `step`.
fn scattered_index(index: usize, step: f64, len: usize) -> usize {
    ((index as f64 * step).fract() * len as f64) as usize
}
