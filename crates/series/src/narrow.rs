//! Finds the features of a formula that are too narrow for random points to meet.
//!
//! In many dimensions that includes a bump a tenth as wide as the domain. The formula's structure says where to look.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_expr::{Expr, Program, Var};
use seamline_sampling::{Cloud, Stratum};

use crate::climb::climb;

/// The most places that are searched for.
const MOST_GUIDES: usize = 4000;
/// A search starts from the best of so many points.
const STARTS: usize = 64;
/// The random points that show what is usual, and the share of them that may be larger than usual.
const BACKGROUND: usize = 8192;
const RARE: f64 = 0.0025;
/// A value stands out if it is this many times the usual.
const PROMINENCE: f64 = 10.0;
/// The most values that stand out and are looked into.
const MOST_EXAMINED: usize = 200;
/// The sizes of the neighbourhoods that are sampled around one, as shares of the domain, and the points in each.
const SHRINKINGS: [f64; 7] = [0.5, 0.35, 0.25, 0.16, 0.1, 0.06, 0.03];
const NEIGHBOURS: usize = 32;
/// The share of the way to a random point within which a feature must not fade.
const SHORT_WAY: f64 = 0.03;
/// A neighbourhood hides too much if it adds this many times the mean square that the random points have seen.
const HIDDEN: f64 = 4.0;

/// The places where a formula may have a narrow feature.
pub struct Suspects(Vec<Suspect>);

struct Suspect {
    point: Vec<f64>,
    /// The axes along which the feature may be narrow.
    axes: Vec<usize>,
}

impl Suspects {
    /// Searches a volume. `None` if the formula has too many candidates.
    pub fn of(formula: &Expr, volume: &Stratum) -> Option<Self> {
        let guides = Some(formula.peak_guides()).filter(|guides| guides.len() <= MOST_GUIDES)?;
        let starts = volume.random(STARTS, &mut ChaCha8Rng::seed_from_u64(0));
        let follow = |guide: &Expr| {
            let program = Program::new(std::slice::from_ref(guide));
            let height = |points: &Cloud| {
                let column = |var| match var {
                    Var::Coordinate(axis) => &points.coordinates[axis][..],
                    _ => unreachable!("a guide depends on the coordinates alone"),
                };
                program.evaluate(points.len(), column).swap_remove(0)
            };
            let heights = height(&starts);
            let best =
                (0..STARTS).filter(|&own| !heights[own].is_nan()).max_by(|&a, &b| heights[a].total_cmp(&heights[b]))?;
            let axis = |var| if let Var::Coordinate(axis) = var { Some(axis) } else { None };
            Some(Suspect {
                point: climb(volume, starts.row(best), &height).0,
                axes: guide.vars().into_iter().filter_map(axis).collect(),
            })
        };
        Some(Self(guides.par_iter().filter_map(follow).collect()))
    }

    /// A place in some strata where `values` has a feature that random points miss. Values up to `noise` never count.
    ///
    /// A value that stands out is no such feature by itself: a polynomial's residual is largest in the corners. It is one
    /// if it is gone a short way off, or if its neighbourhood holds more than all that random points have seen.
    pub fn missed(&self, strata: &[Stratum], noise: f64, values: &dyn Fn(&Cloud) -> Vec<f64>) -> Option<Vec<f64>> {
        if self.0.is_empty() {
            return None;
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        // A formula such as sin(r)/r is not a number at the very suspect.
        let sizes = |points: &Cloud| Vec::from_iter(values(points).into_iter().map(|value| value.abs().max(0.0)));
        let mut background = Vec::new();
        let mut peaks = Vec::new();
        for stratum in strata {
            background.extend(sizes(&stratum.random(BACKGROUND / strata.len(), rng)));
            let points = stratum.nearest(self.0.iter().map(|suspect| suspect.point.clone()));
            let found = sizes(&points).into_iter().zip(&self.0).enumerate();
            peaks.extend(found.map(|(index, (peak, suspect))| (peak, stratum, points.row(index), &suspect.axes)));
        }
        background.sort_by(|a, b| b.total_cmp(a));
        let usual = background[(RARE * background.len() as f64) as usize];
        let seen = mean_square(&background);
        let mut distinct = BTreeSet::new();
        peaks.retain(|(peak, .., axes)| {
            *peak > (PROMINENCE * usual).max(noise) && distinct.insert((peak.to_bits(), *axes))
        });
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));

        for (peak, stratum, point, axes) in peaks.into_iter().take(MOST_EXAMINED) {
            let others = stratum.random(NEIGHBOURS, rng);
            let drawn_in = |shrinking: f64, axes: &[usize]| {
                sizes(&stratum.nearest((0..NEIGHBOURS).map(|index| {
                    let mut moved = others.row(index);
                    axes.iter().for_each(|&axis| moved[axis] = point[axis] + shrinking * (moved[axis] - point[axis]));
                    moved
                })))
            };
            let mut nearby = drawn_in(SHORT_WAY, &Vec::from_iter(0..point.len()));
            nearby.sort_by(f64::total_cmp);
            // On a face of a box, or at one time, some axis has no width to shrink.
            let open_axes =
                axes.iter().filter(|&&axis| others.coordinates[axis][0] != others.coordinates[axis][1]).count();
            let hides = |shrinking: f64| {
                let share = shrinking.powi(open_axes as i32) / strata.len() as f64;
                share * mean_square(&drawn_in(shrinking, axes)) > HIDDEN * seen.max(noise * noise)
            };
            if peak > PROMINENCE * nearby[NEIGHBOURS / 2] || SHRINKINGS.into_iter().any(hides) {
                return Some(point);
            }
        }
        None
    }
}

fn mean_square(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64
}
