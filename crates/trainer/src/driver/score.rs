//! A model's errors against the problem's reference: the paper's eq. 22 and 23. No solver can reach this module.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_fem::Oracle;
use seamline_geometry::{Interface, Region};
use seamline_model::{Located, Model, Scores, Term};
use seamline_pde_zoo::{Problem, Reference};
use seamline_sampling::{Cloud, Grid, Sequence, Spread, Stratum};

use crate::error::Error;

/// Points, and what the reference says there of each field.
pub(super) struct Target {
    points: Cloud,
    values: Vec<Option<Vec<f64>>>,
}

impl Target {
    /// A target for each subdomain, of about `count` points unless the reference is a table; none without a reference,
    /// or with ranges.
    pub(super) fn each(
        problem: &Problem,
        oracle: &Oracle,
        span: Option<[f64; 2]>,
        count: usize,
    ) -> Result<Vec<Self>, Error> {
        let dimension = problem.coordinates.len();
        let Some(reference) = problem.reference.as_ref().filter(|_| problem.ranges.is_empty()) else {
            return Ok(Vec::new());
        };
        let target = |(subdomain, region): (usize, &Region)| {
            if let Reference::Table { points, values } = reference {
                let is_inside = |&point: &usize| {
                    let is_during =
                        |[first, last]: [f64; 2]| (first..=last).contains(&points.coordinates[dimension][point]);
                    let is_within = match &problem.convex {
                        Some(convex) => convex.contains(&points.row(point)),
                        None => region.contains(&points.position(point, dimension)),
                    };
                    is_within && span.is_none_or(is_during)
                };
                return Ok(Self::of_rows(points, values, &Vec::from_iter((0..points.len()).filter(is_inside))));
            }
            let points = match &problem.convex {
                Some(convex) => Stratum::volume(convex, span).even(count, &mut ChaCha8Rng::seed_from_u64(0)),
                None => spread_over(region, span, count)?,
            };
            Ok(Self { values: oracle.at(subdomain, &points), points })
        };
        problem.geometry.regions().iter().enumerate().map(target).collect()
    }

    /// A target for each subdomain of a problem with ranges, whose points have values of those too.
    fn over_ranges(problem: &Problem, count: usize) -> Result<Vec<Self>, Error> {
        let none = || Self { points: Cloud::default(), values: vec![None; problem.fields.len()] };
        let mut targets = Vec::from_iter(problem.subdomains.iter().map(|_| none()));
        let designs = match &problem.reference {
            None => return Ok(Vec::new()),
            Some(Reference::Table { points, values }) => {
                let located = Located::new(problem, points.clone());
                let target = |subdomain: usize| {
                    let inside = (0..points.len()).filter(|&point| located.subdomains[point] == Some(subdomain));
                    Self::of_rows(points, values, &Vec::from_iter(inside))
                };
                return Ok((0..targets.len()).map(target).collect());
            }
            Some(Reference::Exact) => 64,
            Some(Reference::Fem) => 8,
        };
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..designs {
            let values = Vec::from_iter(problem.ranges.iter().map(|range| range.value(rng.random_range(-1.0..1.0))));
            let design = problem.at(&values)?;
            let own = Self::each(&design, &Oracle::new(&design)?, design.span(), count.div_ceil(designs))?;
            for (target, Self { mut points, values: known }) in targets.iter_mut().zip(own) {
                points.coordinates.extend(Vec::from_iter(values.iter().map(|&value| vec![value; points.len()])));
                target.points.append(points);
                for (all, known) in target.values.iter_mut().zip(known) {
                    known.into_iter().for_each(|known| all.get_or_insert_default().extend(known));
                }
            }
        }
        Ok(targets)
    }

    /// Some rows of a table.
    fn of_rows(points: &Cloud, values: &[Option<Vec<f64>>], rows: &[usize]) -> Self {
        let select = |column: &Vec<f64>| rows.iter().map(|&row| column[row]).collect();
        Self { points: points.select(rows), values: values.iter().map(|column| column.as_ref().map(select)).collect() }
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
    let count = count.min(1_000_000 / problem.subdomains.len());
    let targets = match problem.ranges.is_empty() {
        true => Target::each(problem, oracle, spread.span, count)?,
        false => Target::over_ranges(problem, count.min(10_000))?,
    };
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
    for interface in problem.geometry.interfaces().iter().filter(is_smooth).filter(|_| problem.ranges.is_empty()) {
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
