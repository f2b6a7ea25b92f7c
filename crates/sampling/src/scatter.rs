//! Scattered points in regions and on surfaces.

use rand::Rng;
use seamline_geometry::{Point, Region, Surface};

use crate::cloud::columns;
use crate::{Cloud, Sequence};

/// The most points in one draw.
pub const MAX_POINTS: usize = 50_000_000;
/// The most tries that a draw may be expected to take.
const MAX_TRIES: f64 = 5e8;

/// Why points could not be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The count is over [`MAX_POINTS`].
    #[error("expected at most {MAX_POINTS} points, found a request for {count}")]
    TooManyPoints {
        /// The number of points asked for.
        count: usize,
    },
    /// Too few tries land in the region or on the surface.
    #[error(
        "the shape is too thin to draw {count} points from: only {fill:.1e} of the box around it \
         is filled; ask for fewer points, or split it into parts that fit their boxes better"
    )]
    Sliver {
        /// The number of points asked for.
        count: usize,
        /// The share of tries that land.
        fill: f64,
    },
}

/// Exactly `count` points inside a region, uniform by volume.
pub fn interior(region: &Region, count: usize, sequence: Sequence, rng: &mut impl Rng) -> Result<Cloud, Error> {
    let bounds = region.bounds();
    let tries = sequence.points(bounds.dimension, rng).map(|fractions| bounds.at(&fractions));
    let tries = tries.map(|point| region.contains(&point).then_some(point));
    let points = first_hits(tries, count, region.volume() / bounds.measure())?;
    Ok(Cloud::from_points(bounds.dimension, points))
}

/// Exactly `count` points on a surface, with normals and uniform by measure.
///
/// The end point of an interval gives one point, whatever the count.
pub fn surface(surface: &Surface, count: usize, sequence: Sequence, rng: &mut impl Rng) -> Result<Cloud, Error> {
    check_count(count)?;
    let dimension = surface.dimension();
    let samples: Vec<(Point, Point)> = match dimension {
        1 => surface.at([0.0; 2]).into_iter().collect(),
        2 => sequence.fractions(count, rng).into_iter().filter_map(|u| surface.at([u, 0.0])).collect(),
        _ => first_hits(sequence.points(2, rng).map(|[u, v, _]| surface.at([u, v])), count, 1.0)?,
    };
    Ok(Cloud {
        coordinates: columns(dimension, samples.iter().map(|sample| sample.0)),
        normals: columns(dimension, samples.iter().map(|sample| sample.1)),
    })
}

/// One cloud for each surface, with `count` points shared between them by measure.
///
/// Each gets `at_least` points. The total is exactly `count` unless that forces more, or the
/// surfaces are end points.
pub fn surfaces(
    surfaces: &[Surface],
    count: usize,
    at_least: usize,
    sequence: Sequence,
    rng: &mut impl Rng,
) -> Result<Vec<Cloud>, Error> {
    check_count(count.max(at_least.saturating_mul(surfaces.len())))?;
    let measures: Vec<_> = surfaces.iter().map(Surface::measure).collect();
    let shares = surfaces.iter().zip(share(&measures, count, at_least));
    shares.map(|(piece, count)| surface(piece, count, sequence, rng)).collect()
}

fn check_count(count: usize) -> Result<(), Error> {
    if count > MAX_POINTS { Err(Error::TooManyPoints { count }) } else { Ok(()) }
}

/// The first `count` hits among tries of which the share `fill` is expected to hit.
fn first_hits<T>(tries: impl Iterator<Item = Option<T>>, count: usize, fill: f64) -> Result<Vec<T>, Error> {
    check_count(count)?;
    if count as f64 > fill * MAX_TRIES {
        return Err(Error::Sliver { count, fill });
    }
    // So many tries that falling short by chance does not happen, even for a single point.
    let limit = ((4.0 * count as f64 + 64.0) / fill) as usize;
    let hits: Vec<_> = tries.take(limit).flatten().take(count).collect();
    if hits.len() < count {
        return Err(Error::Sliver { count, fill: hits.len() as f64 / limit as f64 });
    }
    Ok(hits)
}

/// Divides `count` in proportion to the measures, but gives none less than `at_least`.
fn share(measures: &[f64], mut count: usize, at_least: usize) -> Vec<usize> {
    let mut open: Vec<_> = (0..measures.len()).collect();
    let total = |open: &[usize]| open.iter().map(|&i| measures[i]).sum::<f64>();
    // Raising some to the minimum leaves less for the others, which may then fall short in turn.
    loop {
        let (density, before) = (count as f64 / total(&open), open.len());
        open.retain(|&i| density * measures[i] >= at_least as f64);
        if open.len() == before {
            break;
        }
        count = count.saturating_sub(at_least * (before - open.len()));
    }
    // Rounding the running total of the extra points, not each share, makes the sum exact.
    let mut shares = vec![at_least; measures.len()];
    let (density, mut reached, mut given) = (count as f64 / total(&open), 0.0, 0);
    for i in open {
        reached += density * measures[i] - at_least as f64;
        shares[i] += f64::round(reached) as usize - given;
        given = f64::round(reached) as usize;
    }
    shares
}
