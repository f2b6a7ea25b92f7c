//! Solves for the error of a model: the fields are the model plus a correction in the cells' space.
//!
//! The correction `e` solves `J e = -r(model)`, with Newton's steps if the problem is nonlinear. Its own error is
//! measured as that of any solution is, with higher degrees and by what those leave of the misfits. A problem in time is
//! one mesh of space and time.

use seamline_nets::Cell;

use super::distance::Distance;
use super::{FINEST, Subject};
use crate::TRUSTED;
use crate::answer::Estimate;
use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved};
use crate::measure::{Conditioning, FirstStep, Leftover, in_richer_space, yardsticks};
use crate::mesh::{self, Aim, Element, Focus, Shape};
use crate::misfits::Misfit;
use crate::newton::{Newton, Root};
use crate::sites::Site;
use crate::solver::Context;
use crate::space::{Loads, Space, fields_of};
use crate::steady::Steady;

/// The mesh first resolves the model itself to this relative error. A coarser one would miss the waves and layers that
/// decide how the problem responds to a misfit. Cells that [damp short waves](damps_short_waves) are exempt.
const RESOLVED: f64 = 0.1;

/// Refining ends when the uncertainty of the lower degrees is this share of the correction. The higher ones are better.
const UNCERTAINTY: f64 = 0.5;

/// The share of its uncertainty that one level aims to keep.
const REDUCTION: f64 = 0.25;

/// The relative accuracy of Newton's method for the correction.
const NEWTON_TOLERANCE: f64 = 1e-2;

/// The error of a model.
pub(super) struct Measured {
    pub(super) estimate: Estimate,
    /// Whether what is uncertain is a small part of it.
    pub(super) is_sharp: bool,
}

/// What one mesh has found.
struct Level {
    /// `None` unless the mesh resolves the model and the problem's weakest mode.
    measured: Option<Measured>,
    /// By cell, the uncertainty that refining it would remove.
    sources: Vec<f64>,
    shapes: Vec<Shape>,
}

/// The error on the finest mesh that the budget allows, or on the first that is fine enough.
///
/// There is none if the problem seems to have no single solution near the model.
pub(super) fn measure(context: &Context, subject: Subject, budget: &Budget) -> Option<Measured> {
    let mut mesh = cut_in_time(Steady::first_mesh(context, TRUSTED), subject.cuts);
    let mut latest = None;
    loop {
        let level = match Level::new(context, subject, &mesh, budget) {
            Ok(level) => level,
            Err(Failure::Work | Failure::Memory | Failure::Halted) => return latest,
            Err(_) => return None,
        };
        latest = level.measured.or(latest);
        let aim = Aim { next: REDUCTION, last: REDUCTION, may_cut_time: true };
        let finer = mesh::refine(context, &mesh, &level.sources, &level.shapes, aim);
        if latest.as_ref().is_some_and(|latest| latest.is_sharp) || finer == mesh {
            return latest;
        }
        mesh = finer;
    }
}

/// The same cells, cut at some ascending times.
fn cut_in_time(mesh: Vec<Element>, cuts: &[f64]) -> Vec<Element> {
    let pieces = |element: Element| {
        let Some([first, last]) = element.cell.time else { return vec![element] };
        let inner = cuts.iter().copied().filter(|&cut| first < cut && cut < last);
        let ends = Vec::from_iter([first].into_iter().chain(inner).chain([last]));
        let piece = |ends: &[f64]| {
            let mut piece = element.clone();
            piece.cell = Cell { time: Some([ends[0], ends[1]]), ..piece.cell };
            piece
        };
        ends.windows(2).map(piece).collect()
    };
    mesh.into_iter().flat_map(pieces).collect()
}

/// Whether a cell's steady equations are ruled by their highest derivatives, of order two or more, at every wavelength
/// that the cell is too coarse for. Then a shorter misfit does less harm than a longer one, and the floor bounds it.
///
/// The site has the model as its background, and `sizes` are those of the fields.
fn damps_short_waves(site: &Site, sizes: &[f64]) -> bool {
    let cell = &site.sides[0].cell;
    let wavenumber = cell.degree as f64 / largest(cell.space.iter().map(|[lower, upper]| upper - lower));
    let no_correction = vec![0.0; sizes.len() * cell.size()];
    let slopes = site.misfits.slopes(&site.values(|_| &no_correction, &[]));
    let is_ruled = |(index, equation): (usize, &Misfit)| {
        let mut highest = 0.0;
        let mut others = 0.0;
        for (term, slopes) in site.misfits.terms.iter().zip(&slopes).filter(|(term, _)| term.misfit == index) {
            let order = term.input.partial.order();
            let size = site.mean(slopes, f64::abs) * sizes[term.input.index] * wavenumber.powi(order as i32);
            *(if order == equation.space_order { &mut highest } else { &mut others }) += size;
        }
        equation.space_order >= 2 && 2.0 * others <= highest
    };
    cell.time.is_none() && site.misfits.list.iter().enumerate().all(is_ruled)
}

impl Level {
    fn new(context: &Context, subject: Subject, mesh: &[Element], budget: &Budget) -> Result<Self, Failure> {
        let formulation = &context.formulation;
        let space = Space::new(formulation, mesh.to_vec(), budget)?;
        let rich = Space::new(formulation, mesh::enriched(mesh), budget)?;
        let project = |space: &Space| {
            let points: usize = space.sites[..mesh.len()].iter().map(|site| site.len()).sum();
            budget.spend(subject.work_per_value * (points * formulation.fields) as f64)?;
            Ok(space.project(&subject.fields(formulation.fields)))
        };
        let model = project(&rich)?;
        let tail = moved(&model, -1.0, &rich.embed(&space, &project(&space)?));
        if tail.iter().any(|coefficient| !coefficient.is_finite()) {
            return Err(Failure::NotFinite("the model is not a finite number".to_owned()));
        }
        // A field that is all but constant has its level for a size.
        let sizes = rich.spreads(&model).into_iter().map(|own| own.variation().max(1e-6 * own.mean_square.sqrt()));
        let sizes = Vec::from_iter(sizes);
        let space = space.with_background(subject, budget)?;
        match Self::unresolved(&space, &rich, &model, &tail, &sizes) {
            Some(level) => Ok(level),
            None => Self::solve(&space, &mut rich.with_background(subject, budget)?, &model, &sizes, budget),
        }
    }

    /// The level that refines towards the model, if the `tail` that only the richer space has of it is too large.
    fn unresolved(space: &Space, rich: &Space, model: &[f64], tail: &[f64], sizes: &[f64]) -> Option<Self> {
        let sizes = Vec::from_iter(sizes.iter().map(|size| size.max(f64::MIN_POSITIVE.sqrt())));
        let in_cell = |cell: usize| {
            if damps_short_waves(&space.sites[cell], &sizes) {
                return 0.0;
            }
            let squares = rich.mean_squares(cell, tail).into_iter().zip(&sizes);
            rich.weight(cell) * largest(squares.map(|(square, size)| square / (size * size)))
        };
        let sources = Vec::from_iter((0..rich.mesh.len()).map(in_cell));
        (sources.iter().sum::<f64>().sqrt() > RESOLVED).then(|| Self {
            measured: None,
            shapes: Shape::all(rich, model, |_| &sizes, &vec![Focus::default(); sources.len()]),
            sources,
        })
    }

    /// Solves for the correction in both spaces. `model` is the model's projection on the richer one.
    fn solve(space: &Space, rich: &mut Space, model: &[f64], sizes: &[f64], budget: &Budget) -> Result<Self, Failure> {
        let loads = Loads { unknowns: Vec::new(), offsets: Vec::new() };
        let newton = Newton {
            budget,
            tolerance: NEWTON_TOLERANCE,
            reduction: 0.0,
            most_factorisations: 3,
            scales: sizes,
            enrichment: 0,
        };
        let Root { function, linearised, .. } = newton.solve(space, vec![0.0; space.len()], &loads)?;
        let start = rich.embed(space, &function);
        rich.amend(&start, &[], budget)?;
        let rich = &*rich;
        let corrected = rich.spreads(&moved(model, 1.0, &start));
        let scales = yardsticks(&corrected, &rich.norms(&start), &linearised.mean_scales());
        let coarse_weakness = linearised.weakest_mode(&linearised.mean_scales(), budget)?.singular_value;
        drop(linearised);

        let newton = in_richer_space(newton);
        let first = FirstStep::new(&newton, rich, start.clone(), &loads)?;
        let mut sources = first.sources(&scales, budget)?;
        let root = newton.go_on(first.linearised, first.start, first.correction, &loads)?;
        let leftover = Leftover::new(&root, &loads, budget)?;
        leftover.add_to(&mut sources);
        leftover.add_violations_to(&mut sources);
        let conditioning = Conditioning::new(coarse_weakness, &root, &root.linearised.mean_scales(), budget)?;
        if conditioning.is_singular() {
            return Err(Failure::Diverged);
        }
        if !conditioning.is_settled() {
            let weak_sources = conditioning.sources(rich);
            let factor = sources.iter().sum::<f64>() / weak_sources.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            sources = moved(&sources, factor, &weak_sources);
        }
        let shapes = Shape::all(rich, &root.function, |cell| &root.linearised.scales[cell], &first.foci);

        let solution = rich.model(moved(model, 1.0, &root.function));
        let size = |function: Vec<f64>| {
            let interiors = &rich.sites[..rich.mesh.len()];
            Distance::new(
                rich.formulation,
                interiors,
                &fields_of(&rich.model(function)),
                &fields_of(&solution),
                &scales,
            )
        };
        let change = size(moved(&root.function, -1.0, &start));
        let correction = size(root.function);
        let uncertainty = |change: f64| change.hypot(leftover.floor()) + leftover.violation();
        let errors = correction.by_field.iter().zip(&change.by_field).map(|(own, &change)| own + uncertainty(change));
        let errors = Vec::from_iter(errors);
        let is_measured = conditioning.is_settled() && errors.iter().all(|error| error.is_finite());
        let measured = is_measured.then(|| Measured {
            is_sharp: uncertainty(change.largest()) <= (UNCERTAINTY * correction.largest()).max(FINEST),
            estimate: Estimate { errors: Some(errors), scales, source: Some(correction.source), ..Estimate::default() },
        });
        Ok(Self { measured, sources, shapes })
    }
}
