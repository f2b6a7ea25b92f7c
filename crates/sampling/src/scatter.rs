//! Scattered points in regions and on surfaces.

use rand::Rng;
use seamline_geometry::{Point, Region, Surface};

use crate::cloud::columns;
use crate::sequence::Fractions;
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

/// How points are spread in space and, if there is any, in time. A [`Sequence`] alone is one without time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The pattern.
    pub sequence: Sequence,
    /// The first and the last time, which may be the same. With one, each point has a time as its last coordinate.
    pub span: Option<[f64; 2]>,
}

impl From<Sequence> for Spread {
    fn from(sequence: Sequence) -> Self {
        Self { sequence, span: None }
    }
}

impl Spread {
    /// `count` points of a shape with `dimension` free axes, which `place` maps fractions onto with the chance `fill`.
    fn draw(
        self,
        (dimension, fill): (usize, f64),
        count: usize,
        place: impl Fn(&[f64]) -> Option<(Point, Point)>,
        rng: &mut impl Rng,
    ) -> Result<Vec<(Point, Point, f64)>, Error> {
        check_count(count)?;
        let [first, last] = self.span.unwrap_or_default();
        let hit = |fractions: Fractions| {
            place(&fractions).map(|(point, normal)| (point, normal, first + fractions[dimension] * (last - first)))
        };
        match dimension + usize::from(first < last) {
            0 => Ok(hit([0.0; 4]).into_iter().collect()),
            free => {
                let tries = self.sequence.points(free, (count as f64 / fill).round() as usize, rng);
                first_hits(tries.map(hit), count, fill)
            }
        }
    }

    fn cloud(self, dimension: usize, samples: &[(Point, Point, f64)]) -> Cloud {
        let mut coordinates = columns(dimension, samples.iter().map(|sample| sample.0));
        coordinates.extend(self.span.map(|_| samples.iter().map(|sample| sample.2).collect()));
        Cloud::new(coordinates)
    }
}

/// Exactly `count` points inside a region, uniform by volume. Where nothing can vary, there is one.
pub fn interior(region: &Region, count: usize, spread: impl Into<Spread>, rng: &mut impl Rng) -> Result<Cloud, Error> {
    let (bounds, spread) = (region.bounds(), spread.into());
    let place = |fractions: &[f64]| Some((bounds.at(fractions), Point::zeros())).filter(|(at, _)| region.contains(at));
    let samples = spread.draw((bounds.dimension, region.volume() / bounds.measure()), count, place, rng)?;
    Ok(spread.cloud(bounds.dimension, &samples))
}

/// Exactly `count` points on a surface, with normals and uniform by measure.
///
/// Without time, the end point of an interval gives one point, whatever the count.
pub fn surface(surface: &Surface, count: usize, spread: impl Into<Spread>, rng: &mut impl Rng) -> Result<Cloud, Error> {
    check_count(count)?;
    let (dimension, spread) = (surface.dimension(), spread.into());
    let samples = match (dimension, spread.span) {
        (2, None) => {
            let along = spread.sequence.fractions(count, rng).into_iter().filter_map(|u| surface.at([u, 0.0]));
            along.map(|(point, normal)| (point, normal, 0.0)).collect()
        }
        _ => spread.draw((dimension - 1, 1.0), count, |fractions| surface.at([fractions[0], fractions[1]]), rng)?,
    };
    let normals = columns(dimension, samples.iter().map(|sample| sample.1));
    Ok(Cloud { normals, ..spread.cloud(dimension, &samples) })
}

/// One cloud for each surface, with `count` points shared between them by measure.
///
/// Each gets `at_least` points. The total is exactly `count` unless that forces more, or the
/// surfaces are end points.
pub fn surfaces(
    surfaces: &[Surface],
    count: usize,
    at_least: usize,
    spread: impl Into<Spread> + Copy,
    rng: &mut impl Rng,
) -> Result<Vec<Cloud>, Error> {
    check_count(count.max(at_least.saturating_mul(surfaces.len())))?;
    let measures: Vec<_> = surfaces.iter().map(Surface::measure).collect();
    let shares = surfaces.iter().zip(share(&measures, count, at_least));
    shares.map(|(piece, count)| surface(piece, count, spread, rng)).collect()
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
