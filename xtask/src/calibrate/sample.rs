//! Multiple importance sampling from boxes, with the balance heuristic (Veach and Guibas, 1995).
//!
//! Each box adds uniform points. A point stands for the volume `1 / density`, where the density is the sum, over the
//! boxes that hold it, of their points per volume.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The least and the greatest value along each axis.
pub(super) type Bounds = Vec<[f64; 2]>;

/// Graded boxes shrink by this factor from one to the next.
const GRADING: f64 = 4.0;
/// The smallest graded box is about a millionth of the whole.
const LEVELS: i32 = 10;
const POINTS_PER_GRADED_BOX: usize = 32;

pub(super) struct Sample {
    whole: Bounds,
    /// Multiplies the points of every box.
    effort: usize,
    /// Each box with its points per volume.
    boxes: Vec<(Bounds, f64)>,
    pub(super) points: Vec<Vec<f64>>,
    densities: Vec<f64>,
    rng: ChaCha8Rng,
}

impl Sample {
    /// Samples of different effort are independent.
    pub(super) fn new(whole: Bounds, effort: usize) -> Self {
        Self {
            whole,
            effort,
            boxes: Vec::new(),
            points: Vec::new(),
            densities: Vec::new(),
            rng: ChaCha8Rng::seed_from_u64(effort as u64),
        }
    }

    /// The volume that a point stands for.
    pub(super) fn weight(&self, point: usize) -> f64 {
        1.0 / self.densities[point]
    }

    pub(super) fn add_everywhere(&mut self, count: usize) {
        self.add(self.whole.clone(), count);
    }

    /// Adds ever smaller boxes round a place. They span the axes along which `place` has no value.
    pub(super) fn grade_towards(&mut self, place: &[Option<f64>]) {
        for level in 1..=LEVELS {
            let side = |(&[low, high], centre): (&[f64; 2], &Option<f64>)| {
                let reach = (high - low) / GRADING.powi(level);
                centre.map_or([low, high], |centre| [low.max(centre - reach), high.min(centre + reach)])
            };
            self.add(self.whole.iter().zip(place).map(side).collect(), POINTS_PER_GRADED_BOX);
        }
    }

    /// Adds nothing if the box is empty.
    pub(super) fn add(&mut self, bounds: Bounds, count: usize) {
        if bounds.iter().any(|[low, high]| low >= high) {
            return;
        }
        let count = count * self.effort;
        let density = count as f64 / bounds.iter().map(|[low, high]| high - low).product::<f64>();
        for (point, total) in self.points.iter().zip(&mut self.densities) {
            if holds(&bounds, point) {
                *total += density;
            }
        }
        self.boxes.push((bounds.clone(), density));
        for _ in 0..count {
            let point = Vec::from_iter(bounds.iter().map(|&[low, high]| self.rng.random_range(low..high)));
            let holders = self.boxes.iter().filter(|(bounds, _)| holds(bounds, &point));
            self.densities.push(holders.map(|(_, density)| density).sum());
            self.points.push(point);
        }
    }
}

fn holds(bounds: &Bounds, point: &[f64]) -> bool {
    bounds.iter().zip(point).all(|([low, high], value)| low <= value && value <= high)
}
