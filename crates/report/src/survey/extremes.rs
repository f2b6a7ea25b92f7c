//! The least and the greatest value of each quantity, over space and time.
//!
//! Every cell and every face is sampled, and a pattern search (Hooke and Jeeves, 1961) climbs from the best samples.
//! Faces are searched in their own coordinates, since a search in the volume cannot follow a curved boundary.

use rayon::prelude::*;
use seamline_geometry::{Point, Surface};
use seamline_model::{Model, Run};
use seamline_pde_zoo::Problem;
use seamline_results::Located;
use seamline_sampling::Cloud;

use crate::plane::{along, intervals};
use crate::scene::affordable;
use crate::shown::Shown;

/// About the most samples of all the volumes, and of all the faces.
const SAMPLES: [usize; 2] = [60_000, 10_000];
/// The samples of a cell for each of its coefficients, if [`SAMPLES`] allows.
const OVERSAMPLING: usize = 8;
/// The searches that start in volumes, and on faces.
const STARTS: [usize; 2] = [8, 4];
/// After so many steps, only so many of the searches go on.
const TRIAL_STEPS: usize = 6;
const FINALISTS: usize = 3;
const STEPS: usize = 40;
/// The least and the most share of a quantity's range that is given up to name a round place for its extreme.
const SLACK: [f64; 2] = [1e-6, 1e-3];

/// A minimum or a maximum.
#[derive(Clone)]
pub(crate) struct Extreme {
    pub(crate) value: f64,
    /// A value for each variable.
    pub(crate) point: Vec<f64>,
    pub(super) subdomain: usize,
}

/// A box of parameters that stands for a part of a subdomain, or of one of its faces. Any time is the last parameter.
struct Patch<'a> {
    subdomain: usize,
    /// Without a face, the parameters are the variables themselves.
    face: Option<&'a Surface>,
    intervals: Vec<[f64; 2]>,
    samples: usize,
}

/// A place in a patch, with the value there times the sign that is sought.
#[derive(Clone)]
struct Climber<'a> {
    patch: &'a Patch<'a>,
    parameters: Vec<f64>,
    height: f64,
    /// The next step, as a share of the patch's sides.
    step: f64,
}

/// The minimum and the maximum of each quantity, and the points that were sampled.
pub(super) fn search(shown: &Shown) -> (Vec<Option<[Extreme; 2]>>, Located) {
    let problem = &shown.run.problem;
    let patches = patches(shown.run);
    let trials = patches.par_iter().enumerate().flat_map_iter(|(number, patch)| patch.sample(number));
    let (samples, located) = place(problem, trials.collect());
    let columns = shown.at(&located);
    // A gain that is far below the error of the solution says nothing about where the true extreme is.
    let errors = shown.run.solution.summary.estimated_error.iter().filter_map(|(_, error)| *error);
    let slack = (errors.fold(0.0, f64::max) / 10.0).clamp(SLACK[0], SLACK[1]);
    let both = |quantity: usize| {
        let [low, high] = [-1.0, 1.0].map(|sign| Goal { shown, quantity, sign });
        let [lowest, highest] = [low.reach(&samples, &columns[quantity])?, high.reach(&samples, &columns[quantity])?];
        let slack = slack * (highest.value - lowest.value);
        Some([low.at_round_place(lowest, slack), high.at_round_place(highest, slack)])
    };
    ((0..shown.quantities.len()).into_par_iter().map(both).collect(), located)
}

fn patches(run @ Run { problem, solution }: &Run) -> Vec<Patch<'_>> {
    let geometry = &problem.geometry;
    let dimension = problem.coordinates.len();
    let share = |samples: usize, patches: usize| (samples / patches).max(4);
    let in_volumes = SAMPLES[0].min(affordable(run, 3 * SAMPLES[0]));
    let mut patches = match &solution.model {
        Model::Cells { cells, .. } => Vec::from_iter(cells.cells().iter().map(|cell| {
            let samples = share(SAMPLES[0], cells.cells().len()).min(OVERSAMPLING * cell.size());
            Patch { subdomain: cell.subdomain, face: None, intervals: cell.bounds(), samples }
        })),
        Model::Networks(_) | Model::Family { .. } | Model::Series(_) => {
            Vec::from_iter(geometry.regions().iter().enumerate().map(|(subdomain, region)| {
                let intervals =
                    (0..dimension).map(|axis| region.bounds().interval(axis)).chain(problem.span()).collect();
                Patch { subdomain, face: None, intervals, samples: share(in_volumes, geometry.regions().len()) }
            }))
        }
    };
    let faces = faces(problem);
    for &(subdomain, face) in &faces {
        let intervals = Vec::from_iter((1..dimension).map(|_| [0.0, 1.0]).chain(problem.span()));
        let samples = if intervals.is_empty() { 1 } else { share(SAMPLES[1], faces.len()) };
        patches.push(Patch { subdomain, face: Some(face), intervals, samples });
    }
    patches
}

/// Each face with its subdomain. An interface is a face of both of its sides.
pub(crate) fn faces(problem: &Problem) -> Vec<(usize, &Surface)> {
    let geometry = &problem.geometry;
    let mut faces = Vec::new();
    for subdomain in 0..problem.subdomains.len() {
        faces.extend(geometry.boundary(subdomain).iter().map(|face| (subdomain, face)));
    }
    for interface in geometry.interfaces() {
        faces.extend(interface.surfaces.iter().flat_map(|face| interface.between.map(|side| (side, face))));
    }
    faces
}

impl Patch<'_> {
    /// Points of a Kronecker sequence, which no periodic solution is in step with. Some lie on the patch's sides.
    fn sample(&self, number: usize) -> impl Iterator<Item = Climber<'_>> {
        const PRIMES: [f64; 4] = [2.0, 3.0, 5.0, 7.0];
        let step = (self.samples as f64).powf(-1.0 / self.intervals.len().max(1) as f64);
        (number..number + self.samples).map(move |index| {
            let fraction = |prime: f64| (1.1 * (index as f64 * prime.sqrt()).fract() - 0.05).clamp(0.0, 1.0);
            let parameters = self.intervals.iter().zip(PRIMES).map(|(&ends, prime)| along(ends, fraction(prime)));
            Climber { patch: self, parameters: parameters.collect(), height: f64::NAN, step }
        })
    }

    /// The point with some parameters, if it is in the subdomain.
    fn point(&self, problem: &Problem, parameters: &[f64]) -> Option<Vec<f64>> {
        let Some(face) = self.face else {
            return holds(problem, self.subdomain, parameters).then(|| parameters.to_vec());
        };
        let dimension = problem.coordinates.len();
        let (fractions, time) = parameters.split_at(dimension - 1);
        let (position, _) = face.at([0, 1].map(|axis| fractions.get(axis).copied().unwrap_or(0.5)))?;
        Some([&position.as_slice()[..dimension], time].concat())
    }
}

fn holds(problem: &Problem, subdomain: usize, point: &[f64]) -> bool {
    let position = Point::from_fn(|axis, _| if axis < problem.coordinates.len() { point[axis] } else { 0.0 });
    problem.geometry.regions()[subdomain].contains(&position)
}

/// The climbers that are in their subdomains, and their points.
fn place<'a>(problem: &Problem, climbers: Vec<Climber<'a>>) -> (Vec<Climber<'a>>, Located) {
    let with_point = |climber: Climber<'a>| {
        let point = climber.patch.point(problem, &climber.parameters)?;
        Some((climber, point))
    };
    let (climbers, points): (Vec<_>, Vec<_>) = climbers.into_iter().filter_map(with_point).unzip();
    let subdomains = climbers.iter().map(|climber| Some(climber.patch.subdomain)).collect();
    (climbers, Located { points: cloud(problem, &points), subdomains })
}

/// Points that each have a value for every variable.
pub(crate) fn cloud(problem: &Problem, points: &[Vec<f64>]) -> Cloud {
    let axes = problem.coordinates.len() + usize::from(problem.time.is_some());
    Cloud::new((0..axes).map(|axis| points.iter().map(|point| point[axis]).collect()).collect())
}

/// The maximum of a quantity if the sign is 1, and its minimum if it is -1.
struct Goal<'a, 'run> {
    shown: &'a Shown<'run>,
    quantity: usize,
    sign: f64,
}

impl Goal<'_, '_> {
    /// Finds the extreme by climbing from the best `samples`, which come patch after patch and have these `values`.
    fn reach(&self, samples: &[Climber], values: &[f64]) -> Option<Extreme> {
        let finite = Vec::from_iter(samples.iter().zip(values).filter(|(_, value)| value.is_finite()));
        let by_patch = finite.chunk_by(|(one, _), (other, _)| std::ptr::eq(one.patch, other.patch));
        let best = by_patch.filter_map(|own| own.iter().max_by(|a, b| (self.sign * a.1).total_cmp(&(self.sign * b.1))));
        let mut best = Vec::from_iter(best.map(|&(own, value)| Climber { height: self.sign * value, ..own.clone() }));
        sort(&mut best);
        let starts = |is_face: bool| {
            let own = best.iter().filter(move |climber| climber.patch.face.is_some() == is_face);
            own.take(STARTS[usize::from(is_face)]).cloned()
        };
        let mut climbers = Vec::from_iter(starts(false).chain(starts(true)));
        for step in 1..=STEPS {
            climbers.iter_mut().for_each(|climber| self.climb(climber));
            sort(&mut climbers);
            if step == TRIAL_STEPS {
                climbers.truncate(FINALISTS);
            }
        }
        let Climber { patch, parameters, height, .. } = climbers.first()?;
        let point = patch.point(&self.shown.run.problem, parameters)?;
        Some(Extreme { value: self.sign * height, point, subdomain: patch.subdomain })
    }

    /// Moves to the highest neighbour, or halves the step if none is higher. A search may leave its cell.
    fn climb(&self, climber: &mut Climber) {
        let problem = &self.shown.run.problem;
        let patch = climber.patch;
        let limits = if patch.face.is_some() { patch.intervals.clone() } else { intervals(problem) };
        let neighbour = |number: usize| {
            let mut neighbour = climber.clone();
            for (axis, parameter) in neighbour.parameters.iter_mut().enumerate() {
                let direction = (number / 3_usize.pow(axis as u32) % 3) as f64 - 1.0;
                let [start, end] = patch.intervals[axis];
                *parameter =
                    (*parameter + direction * climber.step * (end - start)).clamp(limits[axis][0], limits[axis][1]);
            }
            neighbour
        };
        let (neighbours, located) = place(problem, (0..3_usize.pow(limits.len() as u32)).map(neighbour).collect());
        let gains = neighbours.into_iter().zip(self.heights(&located));
        let gains = gains.filter(|&(_, height)| height.is_finite() && height > climber.height);
        match gains.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((neighbour, height)) => *climber = Climber { height, ..neighbour },
            None => climber.step /= 2.0,
        }
    }

    /// Moves an extreme to the middle of each axis, or else to the roundest place, if that loses no more than `slack`.
    fn at_round_place(&self, mut extreme: Extreme, slack: f64) -> Extreme {
        let problem = &self.shown.run.problem;
        for (axis, [start, end]) in intervals(problem).into_iter().enumerate() {
            let units = (0..6).map(|digits| 10f64.powf((end - start).log10().floor() - f64::from(digits)));
            let rounded = units.map(|unit| ((extreme.point[axis] / unit).round() * unit).clamp(start, end));
            let moved = |value: f64| [&extreme.point[..axis], &[value], &extreme.point[axis + 1..]].concat();
            let points = [(start + end) / 2.0].into_iter().chain(rounded).map(moved);
            let mut points = Vec::from_iter(points.filter(|point| holds(problem, extreme.subdomain, point)));
            let subdomains = vec![Some(extreme.subdomain); points.len()];
            let heights = self.heights(&Located { points: cloud(problem, &points), subdomains });
            if let Some(first) = heights.iter().position(|height| (height - self.sign * extreme.value).abs() <= slack) {
                extreme.point = points.swap_remove(first);
            }
        }
        extreme
    }

    fn heights(&self, located: &Located) -> Vec<f64> {
        self.shown.at(located)[self.quantity].iter().map(|value| self.sign * value).collect()
    }
}

/// From the highest down.
fn sort(climbers: &mut [Climber]) {
    climbers.sort_by(|one, other| other.height.total_cmp(&one.height));
}
