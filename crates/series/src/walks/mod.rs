//! Random walks that turn a model's residuals into its error, by the Feynman-Kac formula.
//!
//! The error `e` solves the linearised problem `e_t = D:∇²e + v·∇e + g e + r`, with the residuals as its data. So `e` at
//! a point is the mean, over paths of that diffusion, of the residuals that a path meets: inside, where it is reflected,
//! and where it ends. A path's weight grows at the rate `g`. None of this depends on the form of the model.

mod motion;
mod swarm;

use crate::model::{Series, SeriesFormulas};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_sampling::Cloud;

use self::swarm::{Pace, Swarm, Tally};
use crate::conditions::{Conditions, Place};
use crate::directions::weighted_points;
use crate::{Failure, IsHalted, terms};

/// The walks from each starting point.
pub(crate) const WALKS_EACH: usize = 4;
/// The starting points of one swarm, which is a thread's task.
const SWARM_STARTS: usize = 128;
/// The fewest and the most swarms. Between them, the swarms take about `STEPS` steps in all.
const SWARMS: [usize; 2] = [8, 32];
const STEPS: f64 = 1e7;
/// Steps are shortened until a walk takes about so many, but to no less than this share of the longest.
const STEPS_EACH: f64 = 100.0;
const LEAST_FINENESS: f64 = 0.02;
/// About how many residuals a walk reads, and how many if it is so long that they would be far apart.
const VISITS_EACH: [f64; 2] = [8.0, 64.0];
/// In a nonlinear problem, the walks follow the linearisation at so many of the largest terms.
const STEERING_TERMS: usize = 256;
/// The operations of a step along one axis and of a term at one point, as the work of a fit counts them.
const WORK_PER_MOVE: f64 = 1000.0;
const WORK_PER_TERM: f64 = 30.0;

/// The points of one place at which walks read the residual.
#[derive(Default)]
pub(crate) struct Visits {
    pub(crate) points: Cloud,
    /// For each point, the number of the walk and what multiplies the residual there.
    pub(crate) weights: Vec<(usize, f64)>,
}

/// Finished walks. The sum of a walk's weighted residuals is a sample of the error at its start.
#[derive(Default)]
pub(crate) struct Walks {
    /// Walk `n` began at point `n / WALKS_EACH`.
    pub(crate) starts: Cloud,
    /// The weight of each start in a mean over the domain.
    pub(crate) shares: Vec<f64>,
    /// By [`Place`].
    pub(crate) visits: [Visits; 3],
    pub(crate) work: f64,
}

/// The linearised problem that walks follow.
struct Course<'a> {
    conditions: &'a Conditions<'a>,
    /// By [`Place`], the slopes of its condition.
    slopes: [SeriesFormulas; 3],
    coefficients: Vec<f64>,
    is_halted: IsHalted<'a>,
}

impl Walks {
    /// Roughly the work of evaluating a series at all the visits.
    pub(crate) fn reading_work(&self, series: &Series) -> f64 {
        WORK_PER_TERM * (series.terms.len() * self.visits.iter().map(|own| own.weights.len()).sum::<usize>()) as f64
    }

    /// Walks for the problem as linearised at a series.
    pub(crate) fn new(
        conditions: &Conditions,
        series: &Series,
        seed: u64,
        is_halted: IsHalted,
    ) -> Result<Self, Failure> {
        let steering = terms::leading(series, STEERING_TERMS);
        let slopes = conditions.each.each_ref().map(|condition| SeriesFormulas::new(&steering, &condition.slopes));
        let course = Course { conditions, slopes, coefficients: steering.coefficients, is_halted };
        let swarm = |number: usize, pace: Pace| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(number as u64);
            let (starts, shares) = weighted_points(conditions, series, Place::Inside, SWARM_STARTS, &mut rng);
            Swarm::new(&course, &starts, number * SWARM_STARTS * WALKS_EACH, pace, rng)
                .run()
                .map(|tally| (starts, shares, tally))
        };

        // A first swarm with long steps shows how long walks are.
        let (.., Tally { steps, exposure, .. }) = swarm(SWARMS[1], Pace { fineness: 1.0, spacing: f64::INFINITY })?;
        let walks = (SWARM_STARTS * WALKS_EACH) as f64;
        let exposure = exposure / walks;
        let pace = Pace {
            fineness: (steps / walks / STEPS_EACH).clamp(LEAST_FINENESS, 1.0),
            spacing: exposure / (2.0 * exposure).clamp(VISITS_EACH[0], VISITS_EACH[1]),
        };
        let count = ((STEPS / steps) as usize).clamp(SWARMS[0], SWARMS[1]);
        let swarms: Vec<_> = (0..count).into_par_iter().map(|number| swarm(number, pace)).collect();

        let mut all = Self::default();
        for swarm in swarms {
            let (starts, shares, tally) = swarm?;
            all.shares.extend(shares);
            all.starts.append(starts);
            all.work += tally.steps * WORK_PER_MOVE * conditions.convex.dimension() as f64;
            for (all, own) in all.visits.iter_mut().zip(tally.visits) {
                all.points.append(own.points);
                all.weights.extend(own.weights);
            }
        }
        Ok(all)
    }
}
