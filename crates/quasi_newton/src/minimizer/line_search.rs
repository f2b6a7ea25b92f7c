//! A search for a step that meets the strong Wolfe conditions (Nocedal and Wright, "Numerical Optimization",
//! Algorithms 3.5 and 3.6, as one loop).

const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const MAX_TRIALS: usize = 40;

/// The loss and its derivative along the line, at one step length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub alpha: f64,
    pub loss: f64,
    pub slope: f64,
}

impl Sample {
    fn is_finite(self) -> bool {
        self.loss.is_finite() && self.slope.is_finite()
    }
}

/// The objective along a line.
pub(super) trait Line {
    type Error;

    fn sample(&mut self, alpha: f64) -> Result<Sample, Self::Error>;

    /// Says that the latest sample is the best so far, so that what was computed there is not overwritten.
    fn keep(&mut self);
}

/// The step length in an outcome is that of the sample last kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Wolfe(f64),
    /// The loss fell, but the slope never flattened, as at a kink or at the edge of the objective's domain.
    OnlyLower,
    NoProgress,
}

/// Searches from `start`, which is at step length 0, trying `alpha` first.
pub(super) fn search<L: Line>(line: &mut L, start: Sample, mut alpha: f64) -> Result<Outcome, L::Error> {
    if !(start.is_finite() && start.slope < 0.0) {
        return Ok(Outcome::NoProgress);
    }
    // The loss falls from `best` towards `bound`, and once there is a bound, an acceptable step lies between them.
    let (mut best, mut bound) = (start, None::<Sample>);
    for _ in 0..MAX_TRIALS {
        let trial = line.sample(alpha)?;
        let previous = best;
        let ceiling = best.loss.min(start.loss + SUFFICIENT_DECREASE * alpha * start.slope);
        if trial.is_finite() && trial.loss <= ceiling {
            line.keep();
            if trial.slope.abs() <= CURVATURE * -start.slope {
                return Ok(Outcome::Wolfe(alpha));
            }
            if trial.slope.signum() != best.slope.signum() {
                bound = Some(best);
            }
            best = trial;
        } else {
            bound = Some(trial);
        }
        alpha = bound.map_or_else(|| extrapolate(previous, best), |bound| interpolate(best, bound));
        // A bracket in which the loss can fall by less than its rounding error holds nothing to find.
        let gain = bound.map_or(f64::INFINITY, |bound| ((bound.alpha - best.alpha) * best.slope).abs());
        if gain <= f64::EPSILON * best.loss.abs() || alpha == best.alpha || !alpha.is_finite() {
            break;
        }
    }
    Ok(if best.loss < start.loss { Outcome::OnlyLower } else { Outcome::NoProgress })
}

fn extrapolate(previous: Sample, best: Sample) -> f64 {
    let fraction = cubic_minimum(previous, best).filter(|&fraction| fraction > 1.0);
    previous.alpha + fraction.map_or(10.0, |fraction| fraction.clamp(2.0, 10.0)) * (best.alpha - previous.alpha)
}

/// Stays clear of both ends, so that the bracket always shrinks.
fn interpolate(best: Sample, bound: Sample) -> f64 {
    let fraction = if bound.is_finite() { cubic_minimum(best, bound).unwrap_or(0.5) } else { 0.25 };
    best.alpha + fraction.clamp(0.1, 0.9) * (bound.alpha - best.alpha)
}

/// Where the cubic through two samples has its local minimum, as a fraction of the way from one to the other.
fn cubic_minimum(from: Sample, to: Sample) -> Option<f64> {
    // Equation 3.59 on the unit interval, scaled so that the squares neither overflow nor underflow.
    let width = to.alpha - from.alpha;
    let terms = [from.slope * width, to.slope * width, to.loss - from.loss];
    let size: f64 = terms.iter().map(|term| term.abs()).sum();
    let [first, second, rise] = terms.map(|term| term / size);
    let d1 = first + second - 3.0 * rise;
    let d2 = (d1 * d1 - first * second).sqrt();
    Some(1.0 - (second + d2 - d1) / (second - first + 2.0 * d2)).filter(|fraction| fraction.is_finite())
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    type Function = fn(f64) -> (f64, f64);

    struct Recorder {
        function: Function,
        samples: Vec<Sample>,
        kept: Option<Sample>,
    }

    impl Line for Recorder {
        type Error = Infallible;

        fn sample(&mut self, alpha: f64) -> Result<Sample, Infallible> {
            let (loss, slope) = (self.function)(alpha);
            self.samples.push(Sample { alpha, loss, slope });
            Ok(Sample { alpha, loss, slope })
        }

        fn keep(&mut self) {
            self.kept = self.samples.last().copied();
        }
    }

    /// The first sample that is recorded is the start.
    fn run(function: Function, alpha: f64) -> (Outcome, Recorder) {
        let mut line = Recorder { function, samples: Vec::new(), kept: None };
        let Ok(start) = line.sample(0.0);
        let Ok(outcome) = search(&mut line, start, alpha);
        (outcome, line)
    }

    /// The first two functions are from Moré and Thuente (1994).
    #[test]
    fn finds_a_wolfe_step_from_far_too_short_and_far_too_long() {
        let functions: [Function; 5] = [
            |a| (-a / (a * a + 2.0), (a * a - 2.0) / (a * a + 2.0).powi(2)),
            |a| ((a + 0.004).powi(5) - 2.0 * (a + 0.004).powi(4), (5.0 * (a + 0.004) - 8.0) * (a + 0.004).powi(3)),
            |a| (a.exp() - 3.0 * a, a.exp() - 3.0),
            |a| (-(1.0 - a).ln() - 4.0 * a, (1.0 - a).recip() - 4.0),
            |a| (0.1 * a * a - (5.0 * a).sin(), 0.2 * a - 5.0 * (5.0 * a).cos()),
        ];
        for (index, function) in functions.into_iter().enumerate() {
            for alpha in [1e-8, 1e-3, 0.1, 1.0, 10.0, 1e3, 1e8] {
                let (outcome, line) = run(function, alpha);
                let (start, found) = (line.samples[0], line.kept.unwrap());
                assert_eq!(outcome, Outcome::Wolfe(found.alpha), "function {index} from {alpha}");
                assert!(found.loss <= start.loss + 1e-4 * found.alpha * start.slope);
                assert!(found.slope.abs() <= 0.9 * start.slope.abs());
            }
        }
    }

    #[test]
    fn one_interpolation_solves_a_parabola() {
        let (_, line) = run(|a| ((a - 0.3).powi(2), 2.0 * (a - 0.3)), 1.0);
        assert_eq!(line.samples.len(), 3);
        assert!((line.samples[2].alpha - 0.3).abs() < 1e-15);
    }

    #[test]
    fn an_uphill_direction_is_not_tried() {
        let (outcome, line) = run(|a| (a, 1.0), 1.0);
        assert_eq!((outcome, line.samples.len()), (Outcome::NoProgress, 1));
    }
}
