//! A local search for the maximum of a function that need not be smooth.

use seamline_sampling::{Cloud, Stratum};

/// The search ends when its step is below this share of the domain's width.
const LEAST_STEP: f64 = 1e-10;
const MOST_ROUNDS: usize = 300;

/// Climbs from a point of a stratum to a local maximum of `height`, by a compass search. Gives that point and its height.
pub fn climb(stratum: &Stratum, start: Vec<f64>, height: &dyn Fn(&Cloud) -> Vec<f64>) -> (Vec<f64>, f64) {
    let widths = Vec::from_iter(stratum.intervals().into_iter().map(|[lower, upper]| upper - lower));
    let mut best = height(&stratum.nearest([start.clone()]))[0];
    let mut point = start;
    let mut step = 0.25;
    for _ in 0..MOST_ROUNDS {
        let offset = |trial: usize| [-step, step][trial % 2] * widths[trial / 2];
        let moved = |trial: usize| {
            let mut moved = point.clone();
            moved[trial / 2] += offset(trial);
            moved
        };
        let mut trials = stratum.nearest((0..2 * widths.len()).map(moved));
        let mut heights = height(&trials);
        let gains = Vec::from_iter((0..heights.len()).filter(|&trial| heights[trial] > best));
        // With many axes, taking all the moves that gain at once saves most of the rounds.
        if gains.len() > 1 {
            let mut together = point.clone();
            gains.iter().for_each(|&trial| together[trial / 2] += offset(trial));
            let together = stratum.nearest([together]);
            heights.extend(height(&together));
            trials.append(together);
        }
        match (0..heights.len())
            .filter(|&trial| heights[trial] > best)
            .max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
        {
            Some(trial) => {
                point = trials.row(trial);
                best = heights[trial];
            }
            None if step < LEAST_STEP => break,
            None => step /= 3.0,
        }
    }
    (point, best)
}
