//! Values that figures show.

use std::sync::OnceLock;

use seamline_fem::Oracle;
use seamline_model::Run;
use seamline_pde_zoo::Problem;
use seamline_results::Located;
use seamline_sampling::Cloud;

/// The fields of one subdomain's model: a column for each, with NaN at the points outside it.
pub fn by_subdomain(run: &Run, subdomain: usize, points: &Cloud) -> Vec<Vec<f64>> {
    let region = &run.problem.geometry.regions()[subdomain];
    let dimension = run.problem.coordinates.len();
    let holder = |point| region.contains(&points.position(point, dimension)).then_some(subdomain);
    let located = Located { points: points.clone(), subdomains: (0..points.len()).map(holder).collect() };
    located.gather(run.problem.fields.len(), |_, points| run.solution.model.fields(subdomain).at(points))
}

/// A problem's reference, which is prepared once, by the first thread to ask. For finite elements that is a solve.
pub(crate) struct SharedOracle<'a> {
    problem: &'a Problem,
    prepared: OnceLock<Result<Oracle<'a>, seamline_fem::Error>>,
}

impl<'a> SharedOracle<'a> {
    pub(crate) fn new(problem: &'a Problem) -> Self {
        Self { problem, prepared: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> Result<&Oracle<'a>, &seamline_fem::Error> {
        self.prepared.get_or_init(|| Oracle::new(self.problem)).as_ref()
    }
}

/// The reference: one column a field, with NaN outside the domain and wherever it is not known.
pub fn reference(problem: &Problem, oracle: &Oracle, located: &Located) -> Vec<Vec<f64>> {
    let columns =
        |subdomain, points: &Cloud| oracle.at(subdomain, points).into_iter().map(Option::unwrap_or_default).collect();
    located.gather(problem.fields.len(), columns)
}

/// The absolute differences of two columns.
pub(crate) fn distances(one: &[f64], other: &[f64]) -> Vec<f64> {
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).collect()
}

/// Two columns as the points of a curve.
pub(crate) fn pairs(x: &[f64], y: &[f64]) -> Vec<[f64; 2]> {
    x.iter().zip(y).map(|(&x, &y)| [x, y]).collect()
}

/// `count` points evenly spaced from one to another, both included.
pub fn line(from: &[f64], to: &[f64], count: usize) -> Cloud {
    let column = |(&from, &to): (&f64, &f64)| {
        (0..count).map(|index| from + (to - from) * (index as f64 / (count - 1) as f64)).collect()
    };
    Cloud::new(from.iter().zip(to).map(column).collect())
}
