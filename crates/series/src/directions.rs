//! Turns the axes of a series to the directions in which the solution varies most: its active subspace.
//!
//! A function of a sum of all coordinates has few terms along such axes, and very many along the coordinates.

use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use seamline_expr::Expr;
use seamline_geometry::Convex;
use seamline_sampling::{Cloud, Stratum};

use crate::conditions::{Conditions, Place, evaluate};
use crate::model::{Family, Series, SeriesFormulas};
use crate::terms;

/// The points at which the gradient is sampled.
const SAMPLES: usize = 4096;
/// Turning is worth a trial if the leading directions hold this share of the gradient's mean square, and if one that
/// holds a fair part of it has no component above `ALIGNED`.
const LEADING: usize = 2;
const CONCENTRATED: f64 = 0.6;
const ALIGNED: f64 = 0.98;
/// The rates of the exponential densities that carry points towards the corners, and the share of points that they get.
const TILTS: [f64; 6] = [-15.0, -7.0, -3.0, 3.0, 7.0, 15.0];
const TILTED: f64 = 1.0 / 3.0;

/// A first series along the eigenvectors of the mean of `∇u ∇uᵀ`, in the domain scaled to `[-1, 1]`. `None` if that
/// promises nothing.
pub(crate) fn turned(conditions: &Conditions, series: &Series, rng: &mut impl Rng) -> Option<Series> {
    let convex = conditions.convex;
    let dimension = convex.dimension();
    let slopes = Vec::from_iter((0..dimension).map(|axis| Expr::field(0).diff(axis) * convex.extent(axis)));
    let points = conditions.draw(Place::Inside, SAMPLES, rng);
    let slopes = evaluate(&SeriesFormulas::new(series, &slopes), &series.coefficients, &points);
    let moment = |row: usize, column: usize| slopes[row].iter().zip(&slopes[column]).map(|(a, b)| a * b).sum::<f64>();
    let eigen = DMatrix::from_fn(dimension, dimension, moment).try_symmetric_eigen(f64::EPSILON, 10_000)?;
    let mut order = Vec::from_iter(0..dimension);
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let share = |&index: &usize| eigen.eigenvalues[index] / eigen.eigenvalues.sum();
    let is_slanted = |index: &usize| share(index) > 0.1 && eigen.eigenvectors.column(*index).amax() < ALIGNED;
    if !(order[..LEADING].iter().map(share).sum::<f64>() > CONCENTRATED && order[..LEADING].iter().any(is_slanted)) {
        return None;
    }

    let mut families = conditions.families();
    let axes = families.len();
    let mut directions =
        Vec::from_iter((0..axes).map(|own| Vec::from_iter((0..axes).map(|axis| f64::from(axis == own)))));
    for ((family, direction), index) in families.iter_mut().zip(&mut directions).zip(order) {
        let unit = eigen.eigenvectors.column(index);
        (0..dimension).for_each(|axis| direction[axis] = 2.0 * unit[axis] / convex.extent(axis));
        let middle: f64 = direction.iter().zip(convex.intervals()).map(|(factor, [a, b])| factor * (a + b) / 2.0).sum();
        // In a box the new coordinate reaches farther than the old ones, with the same variance of 1/3.
        let reach: f64 = if convex.is_ball() { 1.0 } else { unit.iter().map(|component| component.abs()).sum() };
        let exponent = family.exponent + 1.5 * (reach * reach - 1.0);
        *family = Family { interval: [middle - reach, middle + reach], exponent };
    }
    Some(Series { directions, ..terms::first(families) })
}

/// Random points of a place, each with the weight that makes a mean over them a mean over the place.
///
/// A polynomial along a diagonal of a box is largest in corners that uniform points never reach. So for such a series,
/// some points are tilted towards them.
pub(crate) fn weighted_points(
    conditions: &Conditions,
    series: &Series,
    place: Place,
    count: usize,
    rng: &mut impl Rng,
) -> (Cloud, Vec<f64>) {
    let convex = conditions.convex;
    let leading = series.directions.iter().take(if convex.is_ball() { 0 } else { LEADING });
    let rates = |direction: &[f64], tilt: f64| {
        Vec::from_iter((0..convex.dimension()).map(|axis| tilt * direction[axis] * convex.extent(axis)))
    };
    let tilts = Vec::from_iter(leading.flat_map(|direction| TILTS.map(|tilt| rates(direction, tilt))));
    let strata = conditions.strata(place);
    let mut all = Cloud::default();
    let mut weights = Vec::new();
    for stratum in &strata {
        let mut points = stratum.random(count.div_ceil(strata.len()), rng);
        for point in 0..points.len() {
            weights.push(if tilts.is_empty() { 1.0 } else { tilt(convex, stratum, &tilts, (&mut points, point), rng) });
        }
        all.append(points);
    }
    (all, weights)
}

/// Perhaps moves a uniform point of a box by one of the tilts. Gives the uniform density over that of such points.
///
/// A tilt has a rate for each axis. It gives the fraction `f` of the way along it the density `rate exp(rate f)`, scaled.
fn tilt(
    convex: &Convex,
    stratum: &Stratum,
    tilts: &[Vec<f64>],
    (points, point): (&mut Cloud, usize),
    rng: &mut impl Rng,
) -> f64 {
    let chosen = rng.random_bool(TILTED).then(|| &tilts[rng.random_range(0..tilts.len())]);
    let mut densities = vec![1.0; tilts.len()];
    for axis in (0..convex.dimension()).filter(|&axis| stratum.face.is_none_or(|face| face / 2 != axis)) {
        let [lower, upper] = convex.intervals()[axis];
        let x = &mut points.coordinates[axis][point];
        let mut fraction = (*x - lower) / (upper - lower);
        if let Some(rate) = chosen.map(|rates| rates[axis]).filter(|rate| rate.is_normal()) {
            fraction = (fraction * rate.exp_m1()).ln_1p() / rate;
            *x = (lower + fraction * (upper - lower)).clamp(lower, upper);
        }
        for (density, rate) in
            densities.iter_mut().zip(tilts.iter().map(|rates| rates[axis])).filter(|(_, rate)| rate.is_normal())
        {
            *density *= rate * (rate * fraction).exp() / rate.exp_m1();
        }
    }
    (1.0 - TILTED + TILTED * densities.iter().sum::<f64>() / tilts.len() as f64).recip()
}
