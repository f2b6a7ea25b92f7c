//! The sites of what is given at single points or at one time: point conditions, the initial state and observations.

use rand::{Rng, RngExt};
use seamline_engine::Points;
use seamline_expr::{Expr, Var};
use seamline_pde_zoo::{Observations, PointCondition, SurfaceSampling};
use seamline_sampling::{Cloud, Spread};

use super::sites::{Counts, even_grid, misfits};
use super::{Misfit, Role, Site, Term};
use crate::model::field;
use crate::stage::Stage;
use crate::{Error, Model};

/// A point condition that holds at all times gets this many times the points of the smallest surface.
const INSTANTS: usize = 2;

pub(super) fn sites(stage: &Stage, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let (subdomain, mut sites) = (&stage.problem.subdomains[index], Vec::<Site>::new());
    for point in &subdomain.points {
        let (cloud, misfits) = (through_time(stage, point, counts, rng), misfits(Role::Condition, &point.conditions));
        let is_twin = |site: &&mut Site| site.misfits.iter().map(|m| &m.formula).eq(misfits.iter().map(|m| &m.formula));
        match sites.last_mut().filter(is_twin) {
            Some(Site { points: Points::Scattered(earlier), .. }) => earlier.append(cloud),
            _ => sites.push(Site::new(Term::Boundary(index), Points::Scattered(cloud), misfits)),
        }
    }
    if let Some([first, _]) = stage.span {
        let points = at_instant(stage, index, first, counts, rng)?;
        sites.push(match &stage.past {
            Some(past) => state_site(stage, index, points.cloud().into_owned(), past),
            None => Site::new(Term::Initial(index), points, misfits(Role::Initial, &subdomain.initial)),
        });
    }
    sites.extend(subdomain.data.iter().map(|Observations { points, values, .. }| {
        let measured = values.iter().enumerate().filter_map(|(index, column)| Some((field(index), column.clone()?)));
        tabulated(Term::Data(index), Role::Observation, points.clone(), measured)
    }));
    Ok(sites)
}

fn through_time(stage: &Stage, point: &PointCondition, counts: &Counts, rng: &mut impl Rng) -> Cloud {
    let times = stage.span.map(|[first, last]| match point.instant {
        Some(instant) => vec![instant],
        None => {
            let (count, shift) = (INSTANTS * counts.fewest.max(16), rng.random::<f64>());
            (0..count).map(|step| first + (last - first) * (step as f64 + shift) / count as f64).collect()
        }
    });
    let count = times.as_ref().map_or(1, Vec::len);
    Cloud::new(point.at.iter().take(stage.dimension()).map(|&x| vec![x; count]).chain(times).collect())
}

/// Points all over a subdomain at one time, as many as on one side of its boundary.
fn at_instant(stage: &Stage, index: usize, time: f64, counts: &Counts, rng: &mut impl Rng) -> Result<Points, Error> {
    let (region, span) = (&stage.problem.geometry.regions()[index], Some([time; 2]));
    let count = match (counts.boundary, region.as_box()) {
        (SurfaceSampling::Grid(count), Some(bounds)) => return Ok(Points::Grid(even_grid(&bounds, span, count))),
        (SurfaceSampling::Grid(count), None) => count.pow(stage.dimension() as u32),
        (SurfaceSampling::Scattered(count), _) => count.div_ceil(2),
    };
    Ok(Points::Scattered(seamline_sampling::interior(region, count, Spread { sequence: counts.sequence, span }, rng)?))
}

/// The site that asks a subdomain to have, at some points, the state that `model` has there.
pub(crate) fn state_site(stage: &Stage, index: usize, points: Cloud, model: &Model) -> Site {
    let state = stage.state(index);
    let values = model.sampler(&[index], &state).at(&points);
    tabulated(Term::Initial(index), Role::Initial, points, state.into_iter().zip(values))
}

/// A site at which each quantity is to have the values of its column.
fn tabulated(term: Term, role: Role, mut points: Cloud, columns: impl Iterator<Item = (Expr, Vec<f64>)>) -> Site {
    let misfit = |(quantity, column): (Expr, Vec<f64>)| {
        points.coordinates.push(column);
        Misfit { role, formula: quantity - Expr::var(Var::Coordinate(points.coordinates.len() - 1)) }
    };
    let misfits = columns.map(misfit).collect();
    Site::new(term, Points::Scattered(points), misfits)
}
