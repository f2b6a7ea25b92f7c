//! Walkers that take their steps together, so that formulas are evaluated on many points at once.
//!
//! Whether a step touched a face, and how hard, is drawn from the minimum of its Brownian bridge. That is Lépingle's
//! scheme, which is exact at a plane.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use seamline_expr::Partial;
use seamline_sampling::Cloud;

use super::motion::{Motion, Vector};
use super::{Course, Visits, WALKS_EACH};
use crate::Failure;
use crate::conditions::{Place, evaluate};
use crate::estimate::Doubt;

/// The most steps of one walk.
const MOST_STEPS: usize = 30_000;
/// In a steady problem, a path whose weight grows by `exp` of this shows that the operator is near an eigenvalue or past
/// one. Among a thousand walks, that happens from about 0.7 of the lowest eigenvalue on.
const MOST_GROWTH: f64 = 18.0;
/// A bridge whose ends have depths with a product above this many times its variance does not touch the face.
const OUT_OF_REACH: f64 = 8.0;
/// A point on a face is drawn this share of the way to its middle, so that it takes that face's rule and no other's.
const OFF_THE_EDGE: f64 = 1e-6;

/// How finely walks are followed.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The share of the longest step that is taken.
    pub(super) fineness: f64,
    /// The [exposure](Tally::exposure) of a walk between two of its visits.
    pub(super) spacing: f64,
}

/// What a swarm has met.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) visits: [Visits; 3],
    pub(super) steps: f64,
    /// The sum that the walks would have if every residual were the response to an error of size 1.
    pub(super) exposure: f64,
}

#[derive(Clone)]
struct Walker {
    walk: usize,
    /// The coordinates, and then any time, which runs backwards.
    point: Vector,
    /// Zero once it has ended.
    weight: f64,
    /// The logarithm of the weight, had it never been split or culled.
    growth: f64,
    /// The share of the spacing that has passed since its last visit.
    progress: f64,
}

/// A walker's step, before any face has had its say.
struct Step {
    from: Vector,
    duration: f64,
    growth: f64,
    /// What multiplies the equation's residual, and its response.
    factor: f64,
    response: f64,
    /// The share of the step that was taken before any face absorbed the walker.
    taken: f64,
}

/// A step that touches a face.
struct Contact {
    walker: usize,
    /// The share of the step at which it does.
    share: f64,
    /// How far beyond the face the path would go.
    overshoot: f64,
    point: Vector,
    normal: Vector,
}

pub(super) struct Swarm<'a> {
    course: &'a Course<'a>,
    motion: Motion<'a>,
    pace: Pace,
    rng: ChaCha8Rng,
    walkers: Vec<Walker>,
    /// The number of walkers at first.
    size: usize,
    /// Walkers are split and culled so that their weights stay near this.
    usual_weight: f64,
    /// The number of coordinates, with any time.
    axes: usize,
    tally: Tally,
}

impl<'a> Swarm<'a> {
    /// Walkers at each of the `starts`, numbered from `first_walk`.
    pub(super) fn new(
        course: &'a Course<'a>,
        starts: &Cloud,
        first_walk: usize,
        pace: Pace,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let size = starts.len() * WALKS_EACH;
        let walker = |index: usize| Walker {
            walk: first_walk + index,
            point: std::array::from_fn(|axis| starts.coordinates.get(axis).map_or(0.0, |own| own[index / WALKS_EACH])),
            weight: 1.0,
            growth: 0.0,
            progress: rng.random(),
        };
        let walkers = (0..size).map(walker).collect();
        let motion = Motion::new(course.conditions);
        let axes = starts.coordinates.len();
        Self { course, motion, pace, rng, walkers, size, usual_weight: 1.0, axes, tally: Tally::default() }
    }

    /// Follows every walker to its end.
    pub(super) fn run(mut self) -> Result<Tally, Failure> {
        for _ in 0..MOST_STEPS {
            if (self.course.is_halted)() {
                return Err(Failure::Halted);
            }
            self.step().map_err(Failure::Doubt)?;
            if self.walkers.is_empty() {
                return Ok(self.tally);
            }
        }
        Err(Failure::Doubt(Doubt::Endless))
    }

    fn step(&mut self) -> Result<(), Doubt> {
        self.tally.steps += self.walkers.len() as f64;
        let (mut steps, contacts) = self.advance()?;
        let slopes = self.slopes(Place::Boundary, contacts.iter().map(|contact| (&contact.point, &contact.normal)))?;
        let weights = Vec::from_iter(self.walkers.iter().map(|walker| walker.weight));
        for (index, contact) in contacts.iter().enumerate() {
            if self.walkers[contact.walker].weight > 0.0 {
                self.meet(contact, &mut steps[contact.walker], &slopes, index)?;
            }
        }
        for (index, (step, weight)) in steps.iter().zip(weights).enumerate() {
            let share = step.taken * self.rng.random::<f64>();
            let walker = &mut self.walkers[index];
            let mut point = between(&step.from, &walker.point, share);
            self.course.conditions.convex.project(None, &mut point);
            self.course.conditions.convex.project(None, &mut walker.point);
            walker.weight *= step.growth.exp();
            walker.growth += step.growth;
            let amount = weight * (share * step.growth).exp() * step.taken * step.duration * step.factor;
            self.visit(index, Place::Inside, [&point; 2], amount, step.response);
        }
        self.end_at_first_time()?;
        self.split_and_cull()
    }

    /// Moves each walker as if there were no boundary. The contacts of one walker come in their order.
    fn advance(&mut self) -> Result<(Vec<Step>, Vec<Contact>), Doubt> {
        let conditions = self.course.conditions;
        let convex = conditions.convex;
        let time = convex.dimension();
        let slopes = self.slopes(Place::Inside, self.walkers.iter().map(|walker| (&walker.point, &walker.point)))?;
        let middle: Vector =
            std::array::from_fn(|axis| convex.intervals().get(axis).map_or(0.0, |[a, b]| (a + b) / 2.0));
        let mut steps = Vec::with_capacity(self.walkers.len());
        let mut contacts = Vec::new();
        for (index, walker) in self.walkers.iter_mut().enumerate() {
            let from = walker.point;
            let motion = &mut self.motion;
            let is_diffusion = motion.read(&slopes, index);
            let mut duration = self.pace.fineness * motion.longest_step();
            if !(is_diffusion && duration.is_normal()) {
                return Err(Doubt::NoDiffusion(conditions.describe(&from)));
            }
            if let Some([first, _]) = conditions.span.filter(|_| motion.duration.is_some()) {
                walker.point[time] = (from[time] - duration).max(first);
                duration = duration.min(from[time] - first);
            }
            motion.advance(&mut walker.point, duration, &mut self.rng);

            let first_contact = contacts.len();
            for face in 0..convex.faces() {
                let before = convex.depth(face, &from).max(0.0);
                let after = convex.depth(face, &walker.point);
                let variance = duration * motion.variance_across(face, &walker.point);
                if before * after > OUT_OF_REACH * variance {
                    continue;
                }
                let reach = ((after - before).powi(2) - 2.0 * variance * (1.0 - self.rng.random::<f64>()).ln()).sqrt();
                let overshoot = (reach - before - after) / 2.0;
                if overshoot > 0.0 {
                    let share = (before + f64::MIN_POSITIVE) / (before + after.abs() + f64::MIN_POSITIVE);
                    let mut point = between(&from, &walker.point, share);
                    convex.project(None, &mut point);
                    (0..time).for_each(|axis| point[axis] += OFF_THE_EDGE * (middle[axis] - point[axis]));
                    convex.project(Some(face), &mut point);
                    let mut normal = Vector::default();
                    convex.normal(face, &point, &mut normal);
                    contacts.push(Contact { walker: index, share, overshoot, point, normal });
                }
            }
            contacts[first_contact..].sort_by(|a, b| a.share.total_cmp(&b.share));
            let response = conditions.each[0].response(&slopes, index);
            steps.push(Step {
                from,
                duration,
                growth: motion.growth * duration,
                factor: motion.divisor.recip(),
                response,
                taken: 1.0,
            });
        }
        Ok((steps, contacts))
    }

    /// Applies the linearised condition `a e + b·∇e = r`. Without `b` it absorbs the walker, and else reflects it along `b`.
    fn meet(&mut self, contact: &Contact, step: &mut Step, slopes: &[Vec<f64>], index: usize) -> Result<(), Doubt> {
        let condition = &self.course.conditions.each[Place::Boundary as usize];
        let mut by_value = 0.0;
        let mut by_gradient = Vector::default();
        for (partial, slope) in condition.partials.iter().zip(slopes) {
            match partial.0.iter().position(|&order| order > 0) {
                None => by_value = slope[index],
                Some(axis) => by_gradient[axis] = slope[index],
            }
        }
        let across: f64 = by_gradient.iter().zip(&contact.normal).map(|(a, b)| a * b).sum();
        let whole: f64 = by_gradient.iter().map(|slope| slope.abs()).sum();
        let walker = &mut self.walkers[contact.walker];
        let weight = walker.weight * (contact.share * step.growth).exp();
        let factor = if whole == 0.0 && by_value != 0.0 {
            walker.weight = 0.0;
            step.taken = contact.share;
            by_value.recip()
        } else if across.abs() > 1e-6 * whole {
            let push = contact.overshoot / across;
            walker.point.iter_mut().zip(by_gradient).for_each(|(x, slope)| *x -= push * slope);
            let loss = push * by_value;
            walker.weight *= (-loss).exp();
            walker.growth -= loss;
            if loss == 0.0 { push } else { -(-loss).exp_m1() / by_value }
        } else {
            return Err(Doubt::NoCondition(self.course.conditions.describe(&contact.point)));
        };
        let response = condition.response(slopes, index);
        self.visit(contact.walker, Place::Boundary, [&contact.point, &contact.normal], weight * factor, response);
        Ok(())
    }

    /// Ends the walkers that have reached the first time, where the linearised condition is `a e = r`.
    fn end_at_first_time(&mut self) -> Result<(), Doubt> {
        let conditions = self.course.conditions;
        let Some([first, _]) = conditions.span.filter(|_| self.motion.duration.is_some()) else { return Ok(()) };
        let has_arrived = |walker: &Walker| walker.weight > 0.0 && walker.point[self.axes - 1] <= first;
        let arrived = Vec::from_iter((0..self.walkers.len()).filter(|&index| has_arrived(&self.walkers[index])));
        let slopes = self.slopes(
            Place::Start,
            arrived.iter().map(|&index| (&self.walkers[index].point, &self.walkers[index].point)),
        )?;
        let has_condition = conditions.each[Place::Start as usize].partials == [Partial::VALUE];
        for (column, index) in arrived.into_iter().enumerate() {
            let Walker { point, weight, .. } = self.walkers[index];
            if !has_condition || slopes[0][column] == 0.0 {
                return Err(Doubt::NoCondition(conditions.describe(&point)));
            }
            self.visit(index, Place::Start, [&point; 2], weight / slopes[0][column], slopes[0][column].abs());
            self.walkers[index].weight = 0.0;
        }
        Ok(())
    }

    /// Splits heavy walkers and plays Russian roulette with light ones. Neither changes the mean.
    fn split_and_cull(&mut self) -> Result<(), Doubt> {
        if self.walkers.len() > 2 * self.size {
            self.usual_weight *= 2.0;
        }
        let mut twins = Vec::new();
        for walker in &mut self.walkers {
            if !walker.weight.is_finite() || (self.motion.duration.is_none() && walker.growth > MOST_GROWTH) {
                return Err(Doubt::Growth);
            }
            let least = self.usual_weight / 4.0;
            if walker.weight > 2.0 * self.usual_weight {
                walker.weight /= 2.0;
                twins.push(Walker { progress: self.rng.random(), ..walker.clone() });
            } else if walker.weight > 0.0 && walker.weight < least {
                walker.weight = if self.rng.random::<f64>() * 2.0 * least < walker.weight { 2.0 * least } else { 0.0 };
            }
        }
        self.walkers.retain(|walker| walker.weight > 0.0);
        self.walkers.extend(twins);
        Ok(())
    }

    /// Adds `amount` times the residual at a point to a walk. Small amounts are pooled, and read at one of their points.
    fn visit(&mut self, walker: usize, place: Place, [point, normal]: [&Vector; 2], mut amount: f64, response: f64) {
        let exposure = amount.abs() * response;
        self.tally.exposure += exposure;
        let walker = &mut self.walkers[walker];
        if exposure < self.pace.spacing {
            walker.progress += exposure / self.pace.spacing;
            if walker.progress < 1.0 {
                return;
            }
            walker.progress -= 1.0;
            amount *= self.pace.spacing / exposure;
        }
        let walk = walker.walk;
        let normals = self.normals(place);
        let visits = &mut self.tally.visits[place as usize];
        push(&mut visits.points, &point[..self.axes], &normal[..normals]);
        visits.weights.push((walk, amount));
    }

    /// The number of components of the normal that points of a place have.
    fn normals(&self, place: Place) -> usize {
        if place == Place::Boundary { self.course.conditions.convex.dimension() } else { 0 }
    }

    /// A column for each slope of a place's condition, at points that come with their normals.
    fn slopes<'p>(
        &self,
        place: Place,
        points: impl Iterator<Item = (&'p Vector, &'p Vector)> + Clone,
    ) -> Result<Vec<Vec<f64>>, Doubt> {
        let cloud = Cloud {
            coordinates: (0..self.axes).map(|axis| points.clone().map(|(point, _)| point[axis]).collect()).collect(),
            normals: (0..self.normals(place))
                .map(|axis| points.clone().map(|(_, normal)| normal[axis]).collect())
                .collect(),
        };
        let slopes = evaluate(&self.course.slopes[place as usize], &self.course.coefficients, &cloud);
        match slopes.iter().find_map(|column| column.iter().position(|slope| !slope.is_finite())) {
            Some(point) => Err(Doubt::not_finite(self.course.conditions, place, &cloud.row(point))),
            None => Ok(slopes),
        }
    }
}

fn between(from: &Vector, to: &Vector, share: f64) -> Vector {
    std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
}

fn push(cloud: &mut Cloud, point: &[f64], normal: &[f64]) {
    for (columns, row) in [(&mut cloud.coordinates, point), (&mut cloud.normals, normal)] {
        columns.resize(row.len(), Vec::new());
        columns.iter_mut().zip(row).for_each(|(column, &x)| column.push(x));
    }
}
