//! One slab: its two solutions, and the error that it adds.

use seamline_nets::Cells;
use seamline_sampling::Cloud;

use super::growth::Growth;
use super::initial::with_initial_values;
use super::span;
use super::totals::{Addition, Totals};
use crate::TRUSTED;
use crate::answer::Doubt;
use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved};
use crate::formulation::Formulation;
use crate::guess::Start;
use crate::measure::{Conditioning, FirstStep, Leftover, in_richer_space, yardsticks};
use crate::mesh::{self, Element, Shape};
use crate::newton::{Newton, Root};
use crate::norms::{Spread, Tally};
use crate::space::{Loads, Space, fields_of};

/// The two solutions have parted for good when they differ by this share of the fields.
const LOST: f64 = 0.5;

/// A slab whose error is this many times too large is not worth advancing the richer solution for.
const HOPELESS: f64 = 20.0;

/// How often the degrees are raised to see whether the least singular value stops falling.
const MOST_LOOKS: usize = 2;

/// The model and the richer solution.
pub(super) type Solutions = [Cells; 2];

/// A slab to solve.
pub(super) struct Task<'a> {
    pub(super) formulation: &'a Formulation<'a>,
    pub(super) mesh: &'a [Element],
    /// The slab before, if there is one.
    pub(super) past: Option<&'a Solutions>,
    pub(super) totals: &'a Totals,
    /// The tolerance of the pass, and the relative error that this slab may add.
    pub(super) tolerance: f64,
    pub(super) allowed: f64,
    pub(super) budget: &'a Budget<'a>,
}

/// What one slab has found.
pub(super) struct Slab {
    /// The relative error that it adds.
    pub(super) error: f64,
    /// The errors that come from too few polynomials in space, and in time.
    pub(super) in_space: f64,
    pub(super) in_time: f64,
    /// By cell, the error in space that refining it would remove.
    pub(super) sources: Vec<f64>,
    pub(super) shapes: Vec<Shape>,
    /// By cell, its weight in a norm.
    pub(super) weights: Vec<f64>,
    /// By field, its variation.
    pub(super) variations: Vec<f64>,
    pub(super) growth: Growth,
    /// The solutions, and the totals with them. `None` if the slab is hopeless.
    pub(super) outcome: Option<(Solutions, Totals)>,
}

impl Task<'_> {
    pub(super) fn solve(&self) -> Result<Slab, Failure> {
        let Self { formulation, budget, .. } = *self;
        let space = Space::new(formulation, self.mesh.to_vec(), budget)?;
        let least = Vec::from_iter((0..formulation.fields).map(|field| self.totals.least_size(field)));
        let tolerance = 0.01 * self.tolerance;
        let newton =
            Newton { budget, tolerance, reduction: 0.0, most_factorisations: 4, scales: &least, enrichment: 0 };
        let Root { function, linearised, .. } = newton.solve(&space, self.guess(&space)?, &self.loads(&space, 0))?;
        let growth = Growth::new(&space, &function, &linearised.mean_scales());
        let weakness =
            self.past.is_none().then(|| linearised.weakest_mode(&linearised.mean_scales(), budget)).transpose()?;
        drop(linearised);

        // From the model's own past, the richer space shows the error that this slab adds.
        let mut rich = Space::new(formulation, mesh::enriched(self.mesh), budget)?;
        let newton = in_richer_space(newton);
        let start = rich.embed(&space, &function);
        rich.amend(&start, &[], budget)?;
        let first = FirstStep::new(&newton, &rich, start, &self.loads(&rich, 0))?;
        let local = first.end();
        let balanced = first.linearised.mean_scales();
        let spreads = rich.spreads(&local);
        let norms = rich.norms(&first.correction.function);
        let mut scales = yardsticks(&spreads, &norms, &balanced);
        for (field, scale) in scales.iter_mut().enumerate() {
            // A field without a derivative in time, such as a pressure, answers an error in the others with an impulse.
            // That grows as the slab shrinks, and so does the scale that the equations give the field.
            *scale = scale.max(if formulation.time_orders[field] == 0 { balanced[field] } else { least[field] });
        }
        let relative = |norms: &[f64]| largest(norms.iter().zip(&scales).map(|(norm, scale)| norm / scale));
        let error = relative(&norms);
        if !error.is_finite() {
            return Err(Failure::Diverged);
        }
        let mut slab = Slab {
            error,
            in_space: 0.0,
            in_time: 0.0,
            sources: if formulation.dimension > 0 { first.sources(&scales, budget)? } else { vec![0.0] },
            shapes: Vec::new(),
            weights: (0..self.mesh.len()).map(|cell| rich.weight(cell)).collect(),
            variations: spreads.iter().map(Spread::variation).collect(),
            growth,
            outcome: None,
        };
        if error > HOPELESS * self.allowed {
            slab.apportion(Shape::all(&rich, &local, |_| &scales, &first.foci));
            return Ok(slab);
        }

        let mut totals = self.totals.clone();
        let [from, to] = self.mesh[0].interval(formulation.dimension);
        let newton = Newton { reduction: 1e-3, ..newton };
        let mut loads = self.loads(&rich, 1);
        let FirstStep { linearised, start, foci, .. } = { first };
        // Tangents show what one slab adds. The richer solution may be too far from the model for them.
        let root = if rich.has_tangents() {
            drop(linearised);
            rich.drop_tangents();
            newton.solve(&rich, start.clone(), &loads)
        } else {
            let correction = newton.correct(&linearised, &local, &loads)?;
            newton.go_on(linearised, local, correction, &loads)
        };
        let mut root = match root {
            Err(Failure::Diverged | Failure::NotFinite(_)) if totals.error() > TRUSTED => {
                totals.lost_at.get_or_insert(from);
                loads = self.loads(&rich, 0);
                newton.solve(&rich, start, &loads)?
            }
            other => other?,
        };
        // With a past of its own, it also meets a jump in a formula of the fields at a time of its own.
        if rich.has_watches()
            && let Some(missed) = rich.missed(&root.function, &[], budget)?
        {
            loads.add(&missed);
            root.function =
                moved(&root.function, 1.0, &newton.correct(&root.linearised, &root.function, &loads)?.function);
        }
        slab.apportion(Shape::all(&rich, &root.function, |_| &scales, &foci));
        let leftover = Leftover::new(&root, &loads, budget)?;
        if let Some(weakness) = weakness {
            totals.doubts.extend(self.null_space(&newton, weakness.singular_value, &root, &balanced, MOST_LOOKS)?);
        } else if root.linearised.is_ill_conditioned() && root.linearised.weakest_mode(&balanced, budget)?.is_hidden {
            return Err(Failure::Diverged);
        }
        if leftover.violation() > TRUSTED.max(self.allowed) && totals.doubts.is_empty() {
            totals.doubts.push(leftover.contradiction(&rich));
        }
        let function = with_initial_values(&space, &function);
        let difference = moved(&root.function, -1.0, &rich.embed(&space, &function));
        let differences = &rich.norms(&difference);
        if relative(differences) > LOST.max(3.0 * error) {
            totals.lost_at.get_or_insert(from);
        }
        let share = (to - from) / (to - span(formulation)[0]);
        totals.add(Addition {
            share,
            spreads: &rich.spreads(&root.function),
            differences,
            tally: Tally::new(&rich, &root.function, &difference),
            balanced: &balanced,
            leftover: &leftover,
        });
        totals.blame(error * (to - from).sqrt(), || leftover.source(&rich, &slab.sources));
        slab.outcome = Some(([space.model(function), rich.model(root.function)], totals));
        Ok(slab)
    }

    /// The doubt that the slab has many solutions. `coarse` is the least singular value in the space before the root's.
    ///
    /// With many solutions, that value falls whenever the degrees rise. Refinement would show that, but a solution that is
    /// exact on the first mesh is never refined. So the degrees are raised here, at most `looks` times.
    fn null_space(
        &self,
        newton: &Newton,
        coarse: f64,
        root: &Root,
        scales: &[f64],
        looks: usize,
    ) -> Result<Option<Doubt>, Failure> {
        let space = root.linearised.space;
        let conditioning = Conditioning::new(coarse, root, scales, self.budget)?;
        if conditioning.is_settled() {
            return Ok(None);
        }
        if conditioning.is_plainly_open() || looks == 0 {
            return Ok(Some(conditioning.doubt(space, scales)));
        }
        let richer = Space::new(self.formulation, mesh::enriched(&space.mesh), self.budget)?;
        let root = newton.solve(&richer, richer.embed(space, &root.function), &self.loads(&richer, 0))?;
        self.null_space(newton, conditioning.singular_value(), &root, scales, looks - 1)
    }

    /// The loads that continue the model (0) or the richer solution (1).
    fn loads(&self, space: &Space, solution: usize) -> Loads {
        // Once the two have parted, the richer one only checks each slab.
        let solution = if self.totals.lost_at.is_some() { 0 } else { solution };
        Loads {
            unknowns: Vec::new(),
            offsets: self.past.map_or(Vec::new(), |past| space.offsets_from(&past[solution])),
        }
    }

    /// The model's state at the start of the slab, at all its times.
    fn guess(&self, space: &Space) -> Result<Vec<f64>, Failure> {
        let Some([model, _]) = self.past else {
            let start = if space.is_linear() { Start::default() } else { Start::new(space, &[], self.budget)? };
            return Ok(start.function(space));
        };
        let [start, _] = self.mesh[0].interval(self.formulation.dimension);
        let fields = fields_of(model);
        Ok(space.project(&|subdomain, points: &Cloud| {
            let times = &points.coordinates[self.formulation.dimension];
            let count = times.iter().take_while(|&&time| time == times[0]).count();
            let mut at_start = points.select(&Vec::from_iter(0..count));
            at_start.coordinates[self.formulation.dimension].fill(start);
            fields(subdomain, &at_start).iter().map(|column| column.repeat(points.len() / count)).collect()
        }))
    }
}

impl Slab {
    /// Shares the error out between space and time, as the tails of a richer solution are.
    fn apportion(&mut self, shapes: Vec<Shape>) {
        let squares = |kind: usize| {
            shapes.iter().zip(&self.weights).map(move |(shape, weight)| weight * shape.tails[kind].powi(2))
        };
        let [in_space, in_time] = [0, 1].map(|kind| squares(kind).sum::<f64>().sqrt());
        let both = in_space.hypot(in_time);
        self.in_time = if both > 0.0 { self.error * in_time / both } else { self.error };
        if in_space > 0.0 {
            // The model starts each slab without a tail, so its error understates one that has grown over many slabs.
            self.in_space = in_space.max(self.error * in_space / both);
            let own = self.error * in_space / both / self.sources.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            self.sources
                .iter_mut()
                .zip(squares(0))
                .for_each(|(source, square)| *source = own * *source + square / in_space);
        }
        self.shapes = shapes;
    }
}
