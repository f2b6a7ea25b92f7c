//! A model's errors against the problem's reference: the paper's eq. 22 and 23. No solver can reach this module.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_fem::Oracle;
use seamline_geometry::{Interface, Region};
use seamline_model::{Model, Scores, Term};
use seamline_pde_zoo::{Problem, Reference};
use seamline_sampling::{Cloud, Grid, Sequence, Spread};

use crate::error::Error;

/// Points, and what the reference says there of each field.
pub(super) struct Target {
    points: Cloud,
    values: Vec<Option<Vec<f64>>>,
}

impl Target {
    /// A target for each subdomain, of about `count` points unless the reference is a table; none without a reference.
    pub(super) fn each(
        problem: &Problem,
        oracle: &Oracle,
        span: Option<[f64; 2]>,
        count: usize,
    ) -> Result<Vec<Self>, Error> {
        let dimension = problem.coordinates.len();
        let Some(reference) = &problem.reference else { return Ok(Vec::new()) };
        let target = |(subdomain, region): (usize, &Region)| {
            if let Reference::Table { points, values } = reference {
                let is_inside = |&point: &usize| {
                    let is_during =
                        |[first, last]: [f64; 2]| (first..=last).contains(&points.coordinates[dimension][point]);
                    region.contains(&points.position(point, dimension)) && span.is_none_or(is_during)
                };
                let inside = Vec::from_iter((0..points.len()).filter(is_inside));
                let select = |column: &Vec<f64>| inside.iter().map(|&point| column[point]).collect();
                let values = values.iter().map(|column| column.as_ref().map(select)).collect();
                return Ok(Self { points: points.select(&inside), values });
            }
            let points = spread_over(region, span, count)?;
            Ok(Self { values: oracle.at(subdomain, &points), points })
        };
        problem.geometry.regions().iter().enumerate().map(target).collect()
    }

    /// The relative L2 error of a model in the target's subdomain.
    pub(super) fn error(&self, model: &Model, subdomain: usize) -> f64 {
        let found = model.fields(subdomain).at(&self.points);
        self.relative(|field, point, exact| found[field][point] - exact)
    }

    fn relative(&self, difference: impl Fn(usize, usize, f64) -> f64) -> f64 {
        let mut error = 0.0;
        let mut norm = 0.0;
        for (field, values) in self.values.iter().enumerate() {
            for (point, &exact) in values.iter().flatten().enumerate().filter(|(_, exact)| exact.is_finite()) {
                error += difference(field, point, exact).powi(2);
                norm += exact * exact;
            }
        }
        (error / norm).sqrt()
    }
}

/// Cell centres in a steady box, which keep clear of jumps in the boundary data; otherwise the same scattered points every time.
fn spread_over(region: &Region, span: Option<[f64; 2]>, count: usize) -> Result<Cloud, Error> {
    let Some(bounds) = region.as_box().filter(|_| span.is_none()) else {
        let spread = Spread { sequence: Sequence::LowDiscrepancy, span };
        return Ok(seamline_sampling::interior(region, count, spread, &mut ChaCha8Rng::seed_from_u64(0))?);
    };
    let along = (count as f64).powf(1.0 / bounds.dimension as f64).round() as usize;
    Ok(Grid::centred(&bounds, &vec![along; bounds.dimension]).to_cloud())
}

/// The errors of a finished model, or `None` without a reference.
pub(super) fn scores(problem: &Problem, oracle: &Oracle, model: &Model) -> Result<Option<Scores>, Error> {
    let count = if problem.variables().len() >= 3 { 50_000 } else { 10_000 };
    let spread = Spread { sequence: Sequence::LowDiscrepancy, span: problem.span() };
    let targets = Target::each(problem, oracle, spread.span, count.min(1_000_000 / problem.subdomains.len()))?;
    let finite = |error: f64| error.is_finite().then_some(error);
    let in_subdomain =
        |(q, target): (usize, &Target)| (problem.subdomains[q].name.clone(), finite(target.error(model, q)));
    let mut scores =
        Scores { relative_l2: targets.iter().enumerate().map(in_subdomain).collect(), interface_l2: Vec::new() };
    if targets.is_empty() {
        return Ok(None);
    }
    let is_smooth = |interface: &&Interface| {
        !problem.interfaces.jumps.iter().any(|jump| jump.between.iter().all(|q| interface.between.contains(q)))
    };
    for interface in problem.geometry.interfaces().iter().filter(is_smooth) {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut points = interface
            .overlap
            .as_ref()
            .map_or(Ok(Cloud::default()), |overlap| spread_over(overlap, spread.span, count / 10))?;
        for cloud in seamline_sampling::surfaces(&interface.surfaces, 1000, 1, spread, rng)? {
            points.append(Cloud { normals: Vec::new(), ..cloud });
        }
        let [near, far] = interface.between.map(|subdomain| model.fields(subdomain).at(&points));
        let target = Target { values: oracle.at(interface.between[0], &points), points };
        let goes_on =
            |field: usize| interface.between.iter().all(|&subdomain| problem.subdomains[subdomain].lives[field]);
        let error = target
            .relative(|field, point, _| if goes_on(field) { near[field][point] - far[field][point] } else { 0.0 });
        scores.interface_l2.push((Term::Interface(interface.between).place(problem), finite(error)));
    }
    Ok(Some(scores))
}
