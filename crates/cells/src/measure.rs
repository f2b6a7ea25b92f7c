//! Measures the error of a solution, by solving for it in a richer space.
//!
//! The error `e` solves `J e = -r`, where `r` holds the solution's misfits at the richer space's own points. What that
//! space cannot remove of them is added as a floor, so that two spaces which both miss something do not vouch for each other.

use rayon::prelude::*;
use seamline_geometry::gauss_legendre;

use crate::answer::{Doubt, Source};
use crate::budget::{Budget, Failure};
use crate::dense::{dot, largest, moved, norm};
use crate::linear::{Correction, Linearised, WeakestMode, reach_of_mean};
use crate::mesh::{ENRICHMENT, Focus};
use crate::newton::{Newton, Root};
use crate::norms::Spread;
use crate::sites::Kind;
use crate::space::{AtSites, Loads, Space};

/// A field that varies by less than this share of what the other fields give it, and by no more than ten times its own
/// error, is taken to be constant.
pub(crate) const NEGLIGIBLE: f64 = 1e-5;

/// The first Newton step in the richer space.
pub(crate) struct FirstStep<'s> {
    pub(crate) linearised: Linearised<'s>,
    pub(crate) correction: Correction,
    /// The solution whose error is measured, in the richer space.
    pub(crate) start: Vec<f64>,
    /// By cell, where that solution's misfits gather.
    pub(crate) foci: Vec<Focus>,
}

/// Newton's method as it is run in a richer space, where a digit or two of the error are enough.
pub(crate) fn in_richer_space(newton: Newton) -> Newton {
    Newton { reduction: 1e-2, most_factorisations: 3, enrichment: ENRICHMENT, ..newton }
}

impl<'s> FirstStep<'s> {
    pub(crate) fn new(newton: &Newton, rich: &'s Space, start: Vec<f64>, loads: &Loads) -> Result<Self, Failure> {
        Self::with(newton.linearise(rich, &start, loads)?, start, loads, newton.accuracy(rich), newton.budget)
    }

    /// The step by a factorisation that is at hand.
    pub(crate) fn with(
        linearised: Linearised<'s>,
        start: Vec<f64>,
        loads: &Loads,
        accuracy: f64,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let rich = linearised.space;
        let residuals = rich.residuals(&start, loads, budget)?;
        let correction = linearised.solve(&residuals, accuracy, budget)?;
        let foci = (0..rich.mesh.len()).into_par_iter().map(|cell| focus(&linearised, &residuals, cell)).collect();
        Ok(Self { linearised, correction, start, foci })
    }

    /// The solution after the step.
    pub(crate) fn end(&self) -> Vec<f64> {
        moved(&self.start, 1.0, &self.correction.function)
    }

    /// By cell, how much of the error it causes, relative to the fields' `scales`. These add up to at least the error.
    pub(crate) fn sources(&self, scales: &[f64], budget: &Budget) -> Result<Vec<f64>, Failure> {
        let error = &self.correction.function;
        let gradient = self.linearised.space.norm_gradient(error, scales);
        let size = dot(error, &gradient).sqrt().max(f64::MIN_POSITIVE);
        Ok(self
            .linearised
            .sources(&self.correction, &gradient, budget)?
            .iter()
            .map(|source| source.abs() / size)
            .collect())
    }
}

/// The centre of the squared misfits in and around a cell.
fn focus(linearised: &Linearised, residuals: &AtSites, cell: usize) -> Focus {
    let space = linearised.space;
    let mut focus = Focus::default();
    let mut total = f64::MIN_POSITIVE;
    for &(number, side) in space.sites_of[cell].iter().filter(|&&(site, _)| space.sites[site].kind.should_vanish()) {
        let site = &space.sites[number];
        let mut squares = vec![0.0; site.len()];
        for (values, &size) in residuals[number].chunks(site.len()).zip(&linearised.rows[number].weights.sizes) {
            squares
                .iter_mut()
                .zip(values)
                .filter(|_| size > 0.0)
                .for_each(|(square, value)| *square += (value / size).powi(2));
        }
        let bounds = site.sides[side].cell.bounds();
        let local =
            |axis: usize, x: f64| (2.0 * x - bounds[axis][0] - bounds[axis][1]) / (bounds[axis][1] - bounds[axis][0]);
        let time_weights = gauss_legendre(site.times.len()).1;
        for ((squares, &time), time_weight) in squares.chunks(site.rule.len).zip(&site.times).zip(time_weights) {
            for (point, (square, weight)) in squares.iter().zip(&site.rule.moments.weights).enumerate() {
                let mass = square * weight * time_weight;
                let position = site.rule.points.coordinates.iter().map(|column| column[point]).chain([time]);
                position.enumerate().take(bounds.len()).for_each(|(axis, x)| focus[axis] += mass * local(axis, x));
                total += mass;
            }
        }
    }
    focus.map(|moment| moment / total)
}

/// By field, what its error is measured against: its variation, unless it has none to speak of.
/// `balanced` has the scales that the equations give the fields.
pub(crate) fn yardsticks(spreads: &[Spread], errors: &[f64], balanced: &[f64]) -> Vec<f64> {
    let of_field = |((spread, &error), &balanced): ((&Spread, &f64), &f64)| {
        let variation = spread.variation();
        let reference = balanced.max(1e-3 * spread.mean_square.sqrt());
        let is_rounding = variation <= 1e-11 * reference;
        let is_constant = is_rounding || (variation <= NEGLIGIBLE * reference && variation <= 10.0 * error);
        if is_constant { reference.max(spread.mean_square.sqrt()) } else { variation }
    };
    spreads.iter().zip(errors).zip(balanced).map(of_field).collect()
}

/// What a solution leaves of its misfits.
pub(crate) struct Leftover {
    /// By cell, the weighted mean square of the misfits, as relative errors of the fields.
    squares: Vec<f64>,
    /// By cell, how far the constraints are from holding, as a relative error of the fields.
    violations: Vec<f64>,
    /// By cell, the largest misfit, and the site and the number of that misfit.
    worst: Vec<(f64, usize, usize)>,
}

impl Leftover {
    pub(crate) fn new(root: &Root, loads: &Loads, budget: &Budget) -> Result<Self, Failure> {
        let space = root.linearised.space;
        let cells = space.mesh.len();
        let mut leftover = Self {
            squares: vec![0.0; cells],
            violations: vec![0.0; cells],
            worst: Vec::from_iter((0..cells).map(|cell| (0.0, cell, 0))),
        };
        let residuals = space.residuals(&root.function, loads, budget)?;
        // A spike in a tiny cell would meet any condition at a point, so such a cell's misfits count in full.
        let mut weights = Vec::from_iter((0..cells).map(|cell| space.weight(cell)));
        for site in space.sites.iter().filter(|site| site.kind == Kind::Point) {
            let cell = site.sides[0].index;
            weights[cell] =
                space.shares[cell] * space.formulation.volume / space.sites[cell].rule.measure.max(f64::MIN_POSITIVE);
        }
        for (number, site) in space.sites.iter().enumerate().filter(|(_, site)| site.kind.should_vanish()) {
            let rows = &root.linearised.rows[number];
            // A misfit on a face disturbs the cells on both sides, as far as the face is wide.
            let cells = site.sides.iter().map(|side| side.index);
            let cell =
                cells.clone().min_by(|&a, &b| space.shares[a].total_cmp(&space.shares[b])).expect("a site has a side");
            let weight = largest(cells.map(|own| weights[own])).min(weights[cell] * rows.weights.depth);
            for (misfit, (values, &size)) in residuals[number].chunks(site.len()).zip(&rows.weights.felt).enumerate() {
                let unseen = site.amendment.squares.get(misfit).copied().unwrap_or(0.0);
                let mean_square = site.weight.powi(2) * site.mean(values, |residual| residual * residual).max(unseen);
                // A misfit that no field can change is as wrong as can be, unless it is zero.
                let square = if mean_square == 0.0 { 0.0 } else { (mean_square / (size * size)).min(1.0) };
                leftover.squares[cell] += weight * square;
                if square > leftover.worst[cell].0 {
                    leftover.worst[cell] = (square, number, misfit);
                }
            }
            let missed = space.still_missed_at_peaks(site, &root.function, &loads.unknowns, budget)?;
            for ((mean, misfit), &size) in missed.iter().zip(&site.misfits.list).zip(&rows.weights.sizes) {
                let effect = mean / size * reach_of_mean(space.formulation, site, misfit);
                leftover.squares[cell] += if effect.is_finite() { effect.powi(2).min(1.0) } else { 0.0 };
            }
            leftover.violations[cell] += rows.violation(&root.last.left[number]);
        }
        Ok(leftover)
    }

    /// The least error that the misfits stand for.
    pub(crate) fn floor(&self) -> f64 {
        self.squares.iter().sum::<f64>().sqrt()
    }

    /// How far the constraints are from holding. It stays large on every mesh if the problem contradicts itself.
    pub(crate) fn violation(&self) -> f64 {
        self.violations.iter().sum()
    }

    /// Adds each cell's share of the floor to the errors that it causes.
    pub(crate) fn add_to(&self, sources: &mut [f64]) {
        let floor = self.floor().max(f64::MIN_POSITIVE);
        sources.iter_mut().zip(&self.squares).for_each(|(source, square)| *source += square / floor);
    }

    /// Adds each cell's violation to the errors that it causes.
    pub(crate) fn add_violations_to(&self, sources: &mut [f64]) {
        sources.iter_mut().zip(&self.violations).for_each(|(source, violation)| *source += violation);
    }

    /// The worst misfit in the cell that causes most of the error.
    pub(crate) fn source(&self, space: &Space, sources: &[f64]) -> Source {
        let cell = position_of_largest(sources);
        let (_, site, misfit) = self.worst[cell];
        let misfit = space.sites[site].misfits.list.get(misfit).map_or(String::new(), |misfit| misfit.name.clone());
        Source { misfit, subdomain: space.mesh[cell].cell.subdomain, place: place(space, site) }
    }

    /// The doubt that a large violation raises.
    pub(crate) fn contradiction(&self, space: &Space) -> Doubt {
        Doubt::Contradiction(self.source(space, &self.violations))
    }
}

/// How well a problem determines its solution.
pub(crate) struct Conditioning {
    mode: WeakestMode,
    /// By what factor the weakest mode is weaker in the richer space.
    weakening: f64,
    /// The relative error that rounding can cause, at most one.
    pub(crate) error: f64,
}

impl Conditioning {
    /// `coarse` is the least singular value in the poorer space.
    pub(crate) fn new(coarse: f64, rich: &Root, scales: &[f64], budget: &Budget) -> Result<Self, Failure> {
        let mode = rich.linearised.weakest_mode(scales, budget)?;
        let largest_row = rich.linearised.space.formulation.weights.constraints;
        let error = (f64::EPSILON * largest_row / mode.singular_value).min(1.0);
        Ok(Self { weakening: coarse / mode.singular_value, mode, error })
    }

    pub(crate) fn singular_value(&self) -> f64 {
        self.mode.singular_value
    }

    /// Whether the weakest mode is resolved. A null space shows as a mode that gets weaker with every refinement.
    pub(crate) fn is_settled(&self) -> bool {
        // A mode that changes the misfits by more than its own size is far from any null space.
        (self.weakening < 3.0 || self.mode.singular_value > 1.0) && !self.is_singular()
    }

    /// Whether one mesh is enough to tell that there is a null space.
    pub(crate) fn is_plainly_open(&self) -> bool {
        self.is_singular() || (self.weakening > 10.0 && self.error > 1e7 * f64::EPSILON)
    }

    /// Whether the weakest mode is so near to rounding that it cannot be told from a null space.
    pub(crate) fn is_singular(&self) -> bool {
        self.error > 1e-5 || self.mode.is_hidden
    }

    /// By cell, the square of the weakest mode's misfits. Refining where they are large resolves it.
    pub(crate) fn sources(&self, space: &Space) -> Vec<f64> {
        let in_cell =
            |sites: &Vec<(usize, usize)>| sites.iter().map(|&(site, _)| norm(&self.mode.rows[site]).powi(2)).sum();
        space.sites_of.iter().map(in_cell).collect()
    }

    pub(crate) fn doubt(&self, space: &Space, scales: &[f64]) -> Doubt {
        let sizes = space.norms(&self.mode.function).into_iter().zip(scales).map(|(size, scale)| size / scale);
        let field = position_of_largest(&Vec::from_iter(sizes));
        let by_cell = (0..space.mesh.len()).map(|cell| space.mean_squares(cell, &self.mode.function)[field]);
        let place = place(space, position_of_largest(&Vec::from_iter(by_cell)));
        Doubt::NotUnique { field: space.formulation.problem.fields[field].clone(), place }
    }
}

/// The mean of a site's points.
fn place(space: &Space, site: usize) -> String {
    let site = &space.sites[site];
    let middle = site.points().coordinates.into_iter().map(|column| {
        let mean = site.mean(&column, |x| x);
        // Points on both sides of zero cancel only up to rounding.
        if mean.abs() < 1e-12 * site.mean(&column, f64::abs) { 0.0 } else { mean }
    });
    space.formulation.describe(&Vec::from_iter(middle))
}

pub(crate) fn position_of_largest(values: &[f64]) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
