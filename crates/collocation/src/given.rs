//! The sites of what is given at single points or at one time: point conditions, the initial state and observations.

use rand::{Rng, RngExt};
use seamline_engine::Points;
use seamline_expr::{Expr, Var};
use seamline_model::{Networks, Term};
use seamline_problem::{PointCondition, SurfaceSampling};
use seamline_sampling::{Cloud, Error, Spread};

use crate::misfit::{Misfit, Role, Site};
use crate::sites::{Counts, even_grid, misfits};
use crate::slab::Slab;

/// A point condition that holds at all times gets this many times the points of the smallest surface.
const INSTANTS: usize = 2;

/// The sites of one subdomain's point conditions, initial state and observations.
pub(super) fn sites(slab: &Slab, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let subdomain = &slab.problem.subdomains[index];
    let mut sites = Vec::<Site>::new();
    for point in &subdomain.points {
        let cloud = through_time(slab, point, counts, rng);
        let misfits = misfits(Role::Condition, &point.conditions);
        let has_same_misfits =
            |site: &&mut Site| site.misfits.iter().map(|m| &m.formula).eq(misfits.iter().map(|m| &m.formula));
        match sites.last_mut().filter(has_same_misfits) {
            Some(Site { points: Points::Scattered(earlier), .. }) => earlier.append(cloud),
            _ => sites.push(Site::new(Term::Boundary(index), Points::Scattered(cloud), misfits)),
        }
    }
    if let Some([first, _]) = slab.span {
        let points = at_instant(slab, index, first, counts, rng)?;
        sites.push(match &slab.past {
            Some(past) => state_site(slab, index, points.cloud().into_owned(), past),
            None => Site::new(Term::Initial(index), points, misfits(Role::Initial, &subdomain.initial)),
        });
    }
    sites.extend(subdomain.data.iter().map(|table| {
        let quantities = table.quantities(&slab.problem.fields).zip(&table.values);
        let measured = quantities.filter_map(|((_, formula), column)| Some((formula, column.clone()?)));
        tabulated(Term::Data(index), Role::Observation, table.points.clone(), measured)
    }));
    Ok(sites)
}

/// The points of a point condition: its place, at its instant or else at times all through the slab.
fn through_time(slab: &Slab, point: &PointCondition, counts: &Counts, rng: &mut impl Rng) -> Cloud {
    let times = slab.span.map(|[first, last]| match point.instant {
        Some(instant) => vec![instant],
        None => {
            let count = INSTANTS * counts.fewest.max(16);
            let shift = rng.random::<f64>();
            (0..count).map(|step| first + (last - first) * (step as f64 + shift) / count as f64).collect()
        }
    });
    let count = times.as_ref().map_or(1, Vec::len);
    Cloud::new(point.at.iter().take(slab.dimension()).map(|&x| vec![x; count]).chain(times).collect())
}

/// Points all over a subdomain at one time, as many as on one side of its boundary.
fn at_instant(slab: &Slab, index: usize, time: f64, counts: &Counts, rng: &mut impl Rng) -> Result<Points, Error> {
    let region = &slab.problem.geometry.regions()[index];
    let span = Some([time; 2]);
    let count = match (counts.boundary, region.as_box()) {
        (SurfaceSampling::Grid(count), Some(bounds)) => return Ok(Points::Grid(even_grid(&bounds, span, count))),
        (SurfaceSampling::Grid(count), None) => count.pow(slab.dimension() as u32),
        (SurfaceSampling::Scattered(count), _) => count.div_ceil(2),
    };
    Ok(Points::Scattered(seamline_sampling::interior(region, count, Spread { sequence: counts.sequence, span }, rng)?))
}

/// The site that asks a subdomain to have, at some points, the state that `model` has there.
fn state_site(slab: &Slab, index: usize, points: Cloud, model: &Networks) -> Site {
    let state = slab.state(index);
    let values = model.sampler(&[index], &state).at(&points);
    tabulated(Term::Initial(index), Role::Initial, points, state.into_iter().zip(values))
}

/// A site at which each quantity is to have the values of its column.
pub fn tabulated(term: Term, role: Role, mut points: Cloud, columns: impl Iterator<Item = (Expr, Vec<f64>)>) -> Site {
    let misfit = |(quantity, column): (Expr, Vec<f64>)| {
        points.coordinates.push(column);
        Misfit { role, formula: quantity - Expr::var(Var::Coordinate(points.coordinates.len() - 1)) }
    };
    let misfits = columns.map(misfit).collect();
    Site::new(term, Points::Scattered(points), misfits)
}
