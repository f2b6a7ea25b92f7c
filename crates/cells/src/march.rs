//! Slab after slab through time, for a problem in which each time follows from those before it.
//!
//! A slab is one layer of cells. Two solutions are marched side by side, the model and a richer one, each from its own
//! past. So their difference holds the errors of all earlier slabs, with whatever growth the problem gives them. If it is
//! too large at the end, the march is repeated with a tighter tolerance for each slab.

use seamline_nets::Cells;
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Doubt, Estimate, Source};
use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved};
use crate::formulation::Formulation;
use crate::measure::{Conditioning, FirstStep, Leftover, in_richer_space, yardsticks};
use crate::mesh::{self, Element, Shape};
use crate::newton::{Newton, Root};
use crate::norms::Spread;
use crate::solver::{Context, Stop};
use crate::space::{Loads, Space, fields_of};
use crate::{SAFETY, TRUSTED, guess};

/// The error that the first march aims at. It is cheap, and shows what a tighter one will cost.
const FIRST_GOAL: f64 = 1e-3;

/// The tolerance of a slab below which rounding errors take over.
const TIGHTEST: f64 = 1e-13;

/// A field that has died away is resolved relative to this share of its largest size.
const LEAST_SIZE: f64 = 0.1;

/// A sudden start or jump is singular, and cannot be resolved. Within this share of the time after one, a slab's
/// tolerance is loosened so that it adds the same to the error over all the time.
const ONSET: f64 = 1e-2;

/// The two solutions have parted for good when they differ by this share of the fields.
const LOST: f64 = 0.5;

/// The march ends when this many slabs in a row have been as short as can be, and still too inexact.
const MOST_SHORTEST: usize = 8;

/// The state between two slabs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct March {
    pass: Pass,
    pub(crate) best: Option<Answer>,
}

/// One march from the first time.
#[derive(Clone, Serialize, Deserialize)]
struct Pass {
    /// The relative error that one slab may add.
    tolerance: f64,
    mesh: Vec<Element>,
    now: f64,
    /// The length of the next slab.
    length: f64,
    /// The last time at which the data jumped, or the first time.
    onset: f64,
    /// How many slabs have failed since the last that was accepted, and how many in a row were as short as can be.
    failures: usize,
    shortest: usize,
    /// The model and the richer solution: so far, and on the last slab.
    whole: [Cells; 2],
    last: Option<[Cells; 2]>,
    totals: Totals,
    work: f64,
}

/// What the slabs so far add up to.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Totals {
    /// By field: its spread, the mean square of its error, and the scale that the equations give it.
    spreads: Vec<Spread>,
    squares: Vec<f64>,
    balanced: Vec<f64>,
    /// By field, the largest variation in any slab.
    peaks: Vec<f64>,
    /// The mean square of what the richer solution leaves of the misfits, and the largest violation of a constraint.
    leftover: f64,
    violation: f64,
    /// The largest error that any slab has added, and where.
    source: Option<(f64, Source)>,
    doubts: Vec<Doubt>,
    /// The time by which the two solutions had parted for good.
    lost_at: Option<f64>,
}

/// What one slab has found.
struct Slab {
    /// By cell, the error in space that refining it would remove.
    sources: Vec<f64>,
    shapes: Vec<Shape>,
    /// The relative errors that it adds, by too few polynomials in space and in time.
    errors: [f64; 2],
    /// What is kept of it, if it is accurate enough.
    kept: Option<Kept>,
}

struct Kept {
    solutions: [Cells; 2],
    totals: Totals,
    /// By cell, its weight in a norm.
    weights: Vec<f64>,
}

impl March {
    pub(crate) fn new(context: &Context, tolerance: f64) -> Self {
        Self { pass: Pass::new(context, tolerance.max(FIRST_GOAL) / 2.0), best: None }
    }

    /// The share of the time that the march in hand has covered.
    pub(crate) fn progress(&self, context: &Context) -> f64 {
        let [first, last] = span(&context.formulation);
        (self.pass.now - first) / (last - first)
    }

    /// Tries one slab. `work_left` is what another march may take. A failure leaves the state as it was.
    pub(crate) fn step(
        &mut self,
        context: &Context,
        tolerance: f64,
        work_left: &dyn Fn(f64) -> f64,
        budget: &Budget,
    ) -> Result<Option<Stop>, Failure> {
        let goes_on = self.pass.step(context, budget)?;
        self.pass.work += budget.spent();
        let formulation = &context.formulation;
        if goes_on && self.pass.now < span(formulation)[1] {
            return Ok(None);
        }
        let mut answer = self.pass.answer(formulation);
        if !goes_on {
            answer.estimate.doubts.push(Doubt::Breakdown(when(formulation, self.pass.now)));
        }
        let error = answer.estimate.errors.as_deref().map_or(1.0, |errors| largest(errors.iter().copied()));
        crate::trace!(
            1,
            "pass {:.1e} error {error:.1e} slabs {} size {} work {:.1e}",
            self.pass.tolerance,
            answer.model.cuts().len() + 1,
            answer.model.parameters(),
            self.pass.work
        );
        let last_error = self.best.as_ref().map_or(f64::INFINITY, |best| best.estimate.worst());
        let has_stalled = !answer.estimate.doubts.is_empty() || (last_error < TRUSTED && error > last_error / 1.5);
        // The work grows with a root of the accuracy: one for time, and two for each axis of space.
        let exponent = 0.1 + 0.15 * formulation.dimension as f64;
        let affordable = (work_left(error.min(last_error)) / (1.5 * self.pass.work)).max(0.0).powf(1.0 / exponent);
        let tighter = (self.pass.tolerance / (2.0 * error / tolerance).min(affordable).min(1e5)).max(TIGHTEST);
        let stop = match () {
            () if answer.estimate.worst() <= tolerance => Some(Stop::Converged),
            () if has_stalled || self.pass.tolerance < 2.0 * TIGHTEST => Some(Stop::Stalled),
            () if tighter > self.pass.tolerance / 2.0 => Some(Stop::Budget),
            () => None,
        };
        if stop == Some(Stop::Stalled) && answer.estimate.doubts.is_empty() && error.min(last_error) > TRUSTED {
            answer
                .estimate
                .doubts
                .push(Doubt::Sensitive(when(formulation, self.pass.totals.lost_at.unwrap_or(self.pass.now))));
        }
        if answer.estimate.worst() <= last_error {
            self.best = Some(answer);
        }
        if stop.is_none() {
            self.pass = Pass::new(context, tighter);
        }
        Ok(stop)
    }

    /// Starts another march after one has reached its tolerance.
    pub(crate) fn aim_at(&mut self, context: &Context, tolerance: f64) {
        let error = self.best.as_ref().map_or(1.0, |best| best.estimate.worst());
        self.pass = Pass::new(context, (self.pass.tolerance * tolerance / (2.0 * error)).max(TIGHTEST));
    }

    /// The slabs so far, if no march has reached the end.
    pub(crate) fn unfinished(&self, context: &Context) -> Option<Answer> {
        self.pass.last.as_ref().map(|_| self.pass.answer(&context.formulation))
    }
}

impl Pass {
    fn new(context: &Context, tolerance: f64) -> Self {
        let formulation = &context.formulation;
        let [first, last] = span(formulation);
        // More digits call for a higher degree, which costs more the more axes space has.
        let digits =
            -tolerance.log10() * [1.0, crate::knob("Q1", 0.8), crate::knob("Q2", 0.6), 0.5][formulation.dimension];
        let order = formulation.time_orders.iter().copied().fold(1, usize::max);
        let time_degree =
            (digits.round() as usize + order + [2, 1, 0, 0][formulation.dimension]).clamp(2 * order + 1, 14);
        let empty = Cells::new(formulation.fields, Vec::new(), Vec::new());
        Self {
            tolerance,
            mesh: mesh::coarsest(formulation, Some([first, last]), time_degree),
            now: first,
            length: (last - first) / 4.0,
            onset: first,
            failures: 0,
            shortest: 0,
            whole: [empty.clone(), empty],
            last: None,
            totals: Totals::default(),
            work: 0.0,
        }
    }

    /// Tries one slab, and says whether there is a way on.
    fn step(&mut self, context: &Context, budget: &Budget) -> Result<bool, Failure> {
        let formulation = &context.formulation;
        let [first, last] = span(formulation);
        let shortest = mesh::narrowest(formulation, formulation.dimension, self.now);
        let stop = context
            .stops
            .iter()
            .copied()
            .find(|&stop| stop > self.now + shortest && stop < last - shortest)
            .unwrap_or(last);
        let slabs_to_stop = ((stop - self.now) / self.length.max(shortest) - 0.1).ceil();
        let end = if slabs_to_stop > 1.0 { self.now + (stop - self.now) / slabs_to_stop } else { stop };
        let length = end - self.now;
        let mut mesh = self.mesh.clone();
        mesh.iter_mut().for_each(|element| element.cell.time = Some([self.now, end]));
        let mesh = context.landmarks.apply(formulation, mesh, formulation.dimension);
        let loosening = if formulation.dimension == 0 {
            1.0
        } else {
            (ONSET * (last - first) / (end - self.onset)).sqrt().max(1.0)
        };
        let allowed = self.tolerance * loosening;
        let is_shortest = length < 2.0 * shortest;
        let slab = match self.solve(formulation, mesh.clone(), allowed, is_shortest, budget) {
            Err(Failure::Diverged | Failure::NotFinite(_)) if !is_shortest => {
                crate::trace!(1, "  t {:.4e} length {length:.1e} diverged", self.now);
                self.length = length / 4.0;
                return Ok(true);
            }
            Err(Failure::Diverged) => return Ok(false),
            other => other?,
        };
        crate::trace!(
            1,
            "  t {:.4e} length {length:.1e} cells {} maxp {} q {} errors {:.1e} {:.1e} allowed {allowed:.1e} kept {} work {:.1e} carried {:.1e}",
            self.now,
            mesh.len(),
            mesh.iter().map(|e| e.cell.degree).max().unwrap(),
            mesh[0].cell.time_degree,
            slab.errors[0],
            slab.errors[1],
            slab.kept.is_some(),
            budget.spent(),
            self.totals.squares.first().unwrap_or(&0.0).sqrt()
        );

        let [in_space, in_time] = slab.errors;
        let order = (mesh[0].cell.time_degree + 1) as f64;
        let stretch = (0.4 * allowed / in_time).powf(1.0 / order);
        // An error that does not fall with the order of the method is that of a singularity, which needs bolder cuts.
        self.length = length
            * if stretch < 1.0 && self.failures > 0 { stretch.powi(3).max(0.03) } else { stretch.clamp(0.1, 3.0) };
        self.mesh = mesh;
        if in_space > 0.7 * allowed {
            let goal = (0.25 * allowed / in_space).max(0.03) * slab.sources.iter().sum::<f64>();
            let refined =
                mesh::refine(formulation, &self.mesh, &slab.sources, |cell| slab.shapes[cell].clone(), goal, false);
            if refined == self.mesh && slab.kept.is_none() && in_time <= allowed {
                return Ok(false);
            }
            self.mesh = refined;
        } else if let Some(kept) = slab.kept.as_ref().filter(|_| formulation.dimension > 0) {
            let allowance = |cell: usize| 0.1 * self.tolerance / (kept.weights[cell] * self.mesh.len() as f64).sqrt();
            self.mesh = mesh::coarsen(formulation, &context.landmarks, &self.mesh, &slab.shapes, allowance);
        }
        let Some(kept) = slab.kept else {
            self.failures += 1;
            return Ok(true);
        };
        self.whole.iter_mut().zip(&kept.solutions).for_each(|(whole, slab)| whole.append(slab));
        self.last = Some(kept.solutions);
        self.totals = kept.totals;
        self.now = end;
        self.failures = 0;
        self.shortest = if is_shortest { self.shortest + 1 } else { 0 };
        if end == stop {
            self.onset = end;
            self.length = self.length.max((last - first) * ONSET);
        }
        Ok(self.shortest < MOST_SHORTEST)
    }

    /// Solves one slab and measures the error that it adds. If that is small enough, the richer solution is advanced too.
    fn solve(
        &self,
        formulation: &Formulation,
        mesh: Vec<Element>,
        allowed: f64,
        must_keep: bool,
        budget: &Budget,
    ) -> Result<Slab, Failure> {
        let rich = Space::new(formulation, mesh::enriched(&mesh), budget)?;
        let space = Space::new(formulation, mesh, budget)?;
        let least = Vec::from_iter(
            (0..formulation.fields).map(|field| self.totals.peaks.get(field).map_or(0.0, |peak| LEAST_SIZE * peak)),
        );
        let newton = Newton {
            budget,
            tolerance: 0.01 * self.tolerance,
            reduction: 0.0,
            most_factorisations: 4,
            scales: &least,
            enrichment: 0,
        };
        let rich_newton = in_richer_space(newton);
        let root = newton.solve(&space, self.guess(&space, 0, budget)?, &self.loads(&space, 0))?;
        let coarse_weakness = self
            .last
            .is_none()
            .then(|| root.linearised.weakest_mode(&root.linearised.mean_scales(), budget))
            .transpose()?;
        let start = rich.embed(&space, &root.function);
        let Root { function, .. } = root;

        let first = FirstStep::new(&rich_newton, &rich, start.clone(), &self.loads(&rich, 0))?;
        let balanced = first.linearised.mean_scales();
        let local = first.end();
        let local_errors = rich.norms(&first.correction.function);
        let own_scales = yardsticks(&rich.spreads(&local), &local_errors, &balanced);
        let scales = Vec::from_iter(own_scales.iter().zip(&least).map(|(own, least)| own.max(*least)));
        let relative = |norms: &[f64]| largest(norms.iter().zip(&scales).map(|(norm, scale)| norm / scale));
        let error = relative(&local_errors);
        if !error.is_finite() {
            return Err(Failure::Diverged);
        }
        let shapes_of = |function: &[f64]| {
            Vec::from_iter((0..rich.mesh.len()).map(|cell| Shape::new(&rich, cell, function, &scales)))
        };
        let tail = |shapes: &[Shape], kind: usize| {
            shapes
                .iter()
                .enumerate()
                .map(|(cell, shape)| rich.weight(cell) * shape.tails[kind].powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let shapes = shapes_of(&local);
        let tails = [tail(&shapes, 0), tail(&shapes, 1)];
        let errors = tails.map(|own| error * own / tails[0].hypot(tails[1]).max(f64::MIN_POSITIVE));
        let sources = if errors[0] > 0.3 * allowed { first.sources(&scales, budget)? } else { vec![0.0; shapes.len()] };
        let mut slab = Slab { sources, shapes, errors, kept: None };
        if error > 1.5 * allowed && !must_keep {
            return Ok(slab);
        }

        let mut totals = self.totals.clone();
        let loads = self.loads(&rich, 1);
        let rich_newton = Newton { reduction: 1e-3, ..rich_newton };
        let correction = rich_newton.correct(&first.linearised, &local, &loads)?;
        let root = match rich_newton.go_on(first.linearised, local, correction, &loads) {
            Err(Failure::Diverged | Failure::NotFinite(_)) if self.carried() > TRUSTED => {
                totals.lost_at.get_or_insert(self.now);
                rich_newton.solve(&rich, start.clone(), &self.loads(&rich, 0))?
            }
            other => other?,
        };
        let leftover = Leftover::new(&root, &loads, budget)?;
        // The model starts each slab without a tail, so only the richer solution shows one that grows slowly.
        slab.shapes = shapes_of(&root.function);
        let lasting = tail(&slab.shapes, 0);
        slab.errors[0] = errors[0].max(lasting);
        for (cell, source) in slab.sources.iter_mut().enumerate() {
            *source += rich.weight(cell) * slab.shapes[cell].tails[0].powi(2) / lasting.max(f64::MIN_POSITIVE);
        }
        if let Some(coarse) = coarse_weakness {
            let conditioning = Conditioning::new(coarse.singular_value, &root, &balanced, budget)?;
            totals.doubts.extend(conditioning.is_singular().then(|| conditioning.doubt(&rich, &balanced)));
        }
        if leftover.violation() > TRUSTED.max(allowed) && totals.doubts.is_empty() {
            totals.doubts.push(leftover.contradiction(&rich));
        }
        let differences = rich.norms(&moved(&root.function, -1.0, &start));
        if relative(&differences) > LOST.max(3.0 * error) {
            totals.lost_at.get_or_insert(self.now);
        }
        let [from, to] = space.mesh[0].interval(formulation.dimension);
        let share = (to - from) / (to - span(formulation)[0]);
        totals.add(share, &rich.spreads(&root.function), &differences, &balanced, &leftover);
        let added = error * (to - from).sqrt();
        if totals.source.as_ref().is_none_or(|(most, _)| added > *most) {
            totals.source = Some((added, leftover.source(&rich, &slab.sources)));
        }
        let weights = Vec::from_iter((0..rich.mesh.len()).map(|cell| rich.weight(cell)));
        slab.kept = Some(Kept { solutions: [space.model(function), rich.model(root.function)], totals, weights });
        Ok(slab)
    }

    /// The largest relative error so far.
    fn carried(&self) -> f64 {
        largest(self.totals.squares.iter().zip(&self.totals.peaks).map(|(square, peak)| square.sqrt() / peak))
    }

    /// The loads that continue the model (0) or the richer solution (1).
    fn loads(&self, space: &Space, solution: usize) -> Loads {
        // Once the two have parted, the richer one only checks each slab.
        let solution = if self.totals.lost_at.is_some() { 0 } else { solution };
        let offsets = self.last.as_ref().map_or(Vec::new(), |last| space.offsets_from(&last[solution]));
        Loads { unknowns: Vec::new(), offsets }
    }

    /// The state at the start of the slab, at all its times.
    fn guess(&self, space: &Space, solution: usize, budget: &Budget) -> Result<Vec<f64>, Failure> {
        Ok(match &self.last {
            _ if space.is_linear() => space.constant(&[]),
            Some(last) => space.project(&frozen(&last[solution], self.now)),
            None => space.constant(&guess::finite_constants(space, &[], budget)?),
        })
    }

    /// The march as an answer. If it has not reached the end, its last state stands for the rest of the time.
    fn answer(&self, formulation: &Formulation) -> Answer {
        let [mut model, mut richer] = self.whole.clone();
        let totals = &self.totals;
        let source = totals.source.clone().map(|(_, source)| source);
        let mut estimate =
            Estimate { errors: None, scales: Vec::new(), source, doubts: totals.doubts.clone(), notes: Vec::new() };
        let last = span(formulation)[1];
        if self.now < last {
            estimate.notes.push(format!("the solution was computed only up to {}", when(formulation, self.now)));
            let rest = self.last.as_ref().map(|[slab, _]| standing_still(slab, last));
            rest.iter().for_each(|rest| [&mut model, &mut richer].into_iter().for_each(|whole| whole.append(rest)));
        } else {
            let norms = Vec::from_iter(totals.squares.iter().map(|square| square.sqrt()));
            let scales = yardsticks(&totals.spreads, &norms, &totals.balanced);
            let floor = totals.leftover.sqrt() + totals.violation + f64::from(totals.lost_at.is_some());
            let errors = norms.iter().zip(&scales).map(|(norm, scale)| SAFETY * norm / scale + floor);
            estimate.errors =
                Some(Vec::from_iter(errors)).filter(|errors| errors.iter().all(|error| error.is_finite()));
            estimate.scales = scales;
        }
        Answer { model, richer, unknowns: Vec::new(), estimate }
    }
}

impl Totals {
    /// Takes in a slab that is this share of the time so far.
    fn add(&mut self, share: f64, spreads: &[Spread], errors: &[f64], balanced: &[f64], leftover: &Leftover) {
        if self.spreads.is_empty() {
            self.spreads = spreads.to_vec();
            [&mut self.squares, &mut self.balanced, &mut self.peaks]
                .into_iter()
                .for_each(|list| list.resize(spreads.len(), 0.0));
        }
        let mix = |mean: &mut f64, new: f64| *mean += share * (new - *mean);
        for (field, spread) in spreads.iter().enumerate() {
            self.spreads[field] = self.spreads[field].with(spread, share);
            self.peaks[field] = self.peaks[field].max(spread.variation()).max(self.spreads[field].variation());
            mix(&mut self.squares[field], errors[field].powi(2));
            mix(&mut self.balanced[field], balanced[field]);
        }
        mix(&mut self.leftover, leftover.floor().powi(2));
        mix(&mut self.violation, leftover.violation());
    }
}

/// The fields of a model at one time, whatever the times of the points.
fn frozen(model: &Cells, time: f64) -> impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync {
    let fields = fields_of(model);
    move |subdomain, points| {
        let count = points.coordinates.last().map_or(0, |times| times.iter().take_while(|&&t| t == times[0]).count());
        let mut first = points.select(&Vec::from_iter(0..count));
        first.coordinates.last_mut().into_iter().for_each(|times| times.fill(time));
        fields(subdomain, &first).iter().map(|column| column.repeat(points.len() / count)).collect()
    }
}

/// Cells that hold the last state of a slab until `end`.
fn standing_still(slab: &Cells, end: f64) -> Cells {
    let mut coefficients = Vec::new();
    let mut rest = &slab.coefficients[..];
    let cells = slab.cells().iter().map(|cell| {
        let now = cell.time.map_or(end, |[_, now]| now);
        let at_end = cell.in_time(0, &[now]);
        for _ in 0..slab.fields() {
            let (own, later) = rest.split_at(cell.size());
            let modes = cell.modes().len();
            coefficients.extend(crate::dense::flat_product(
                crate::dense::view(own, modes),
                crate::dense::view(at_end.columns(0), cell.time_degree + 1),
            ));
            rest = later;
        }
        seamline_nets::Cell { time: Some([now, end]), time_degree: 0, ..cell.clone() }
    });
    let cells = cells.collect();
    Cells::new(slab.fields(), cells, coefficients)
}

fn span(formulation: &Formulation) -> [f64; 2] {
    formulation.problem.span().expect("only a problem in time is marched")
}

/// A time with its name, such as `t = 0.5`.
fn when(formulation: &Formulation, time: f64) -> String {
    seamline_problem::describe(&formulation.problem.variables()[formulation.dimension..], &[time])
}
