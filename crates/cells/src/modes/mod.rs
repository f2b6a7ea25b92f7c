//! The adaptive loop for an eigenvalue problem. All wanted modes share one mesh.
//!
//! Each level finds the modes on a mesh, finds them again in a richer space, and refines the cells that cause the
//! difference. The richer space also searches afresh from a random start, so that a mode which was missed shows.

mod causes;
mod krylov;
mod level;
mod normalise;
mod pencil;
mod search;
mod symbol;

use level::{Known, Level, Task};
use pencil::Mass;
use seamline_nets::Cells;
use seamline_problem::Eigenvalue;
use search::{End, Wanted};
use serde::{Deserialize, Serialize};
use symbol::Symbol;

use crate::TRUSTED;
use crate::answer::{Answer, Doubt, Estimate, Inferred};
use crate::budget::{Budget, Failure};
use crate::mesh::{self, Aim, Element};
use crate::solver::{Context, Stop};
use crate::space::Space;
use crate::steady::{AIM, MOST_REDUCTION, Steady, has_stalled};

/// The first mesh has at least this many coefficients in each field for each mode that is sought.
const COEFFICIENTS_A_MODE: usize = 8;

/// How often all cells are halved to make room for more modes, before the problem is taken to have no more.
const MOST_HALVINGS: usize = 6;

/// How often the scales of the fields are raised at most. Each time gains a digit or so.
const MOST_RESCALINGS: usize = 16;

/// One solution of an eigenvalue problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mode {
    /// Its eigenvalue.
    pub eigenvalue: f64,
    /// An estimated bound on the absolute error of the eigenvalue.
    pub error: f64,
    /// Its fields. The integral of the sum of their squares is one.
    pub model: Cells,
}

impl Mode {
    /// Whether the two eigenvalues cannot be told apart.
    fn shares_eigenvalue(&self, other: &Self) -> bool {
        (self.eigenvalue - other.eigenvalue).abs() <= self.error + other.error
    }
}

/// The state between two levels.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Modes {
    mesh: Vec<Element>,
    known: Known,
    /// By field, its typical size in a mode. It is measured only if `B` does not read every field.
    scales: Option<Vec<f64>>,
    /// For each level, its number of coefficients and its error.
    history: Vec<[f64; 2]>,
    /// How many meshes have held too few modes.
    halvings: usize,
    /// The first mode of the best level, with the largest errors of all its modes.
    pub(crate) best: Option<Answer>,
    pub(crate) modes: Vec<Mode>,
}

impl Modes {
    pub(crate) fn new(context: &Context, asked: Eigenvalue, tolerance: f64) -> Self {
        let mut mesh = Steady::first_mesh(context, tolerance);
        let least = COEFFICIENTS_A_MODE * krylov::with_guards(real_modes(context, asked));
        while mesh.iter().map(|element| element.cell.size()).sum::<usize>() < least {
            let finer = mesh::halve_widest(&context.formulation, &mesh);
            if std::mem::replace(&mut mesh, finer) == mesh {
                break;
            }
        }
        Self {
            mesh,
            known: Known::default(),
            scales: None,
            history: Vec::new(),
            halvings: 0,
            best: None,
            modes: Vec::new(),
        }
    }

    /// Solves one level. A failure leaves the state as it was.
    pub(crate) fn step(&mut self, context: &Context, tolerance: f64, budget: &Budget) -> Result<Option<Stop>, Failure> {
        let formulation = &context.formulation;
        let asked = formulation.problem.eigenvalue.expect("only an eigenvalue problem has modes");
        let space = Space::new(formulation, self.mesh.clone(), budget)?;
        let mass = Mass::new(&space, self.scales.as_deref(), budget)?;
        let symbol = Symbol::new(&mass);
        let wanted = Wanted::new(Eigenvalue { count: real_modes(context, asked), ..asked }, &symbol);
        let resolving = |eigenvalue: f64| mesh::halve_along(formulation, &space.mesh, &symbol.too_wide(eigenvalue));
        let finer = resolving(asked.near.unwrap_or(f64::NAN));
        if finer != self.mesh {
            self.mesh = finer;
            return Ok(None);
        }
        if self.scales.is_none() && mass.reads.contains(&false) {
            self.scales = Some(measure_scales(&space, wanted, &symbol, budget)?);
            return Ok(None);
        }
        let last_error = self.history.last().map_or(1.0, |[_, error]| *error);
        let expected = (last_error / MOST_REDUCTION).max(tolerance).min(TRUSTED);
        let Some(mut level) =
            Task { mass: &mass, symbol: &symbol, wanted, known: &self.known, expected, tolerance, budget }.solve()?
        else {
            return Ok(self.make_room(context, &space, asked.count));
        };
        if asked.near.is_none() && matches!(wanted.end, End::Near(_)) {
            let note = "the equations do not show which way the eigenvalues run, so these are the nearest to zero";
            level.answer.estimate.notes.push(note.to_owned());
        }
        let ends = [0, asked.count - 1].map(|index| resolving(level.modes[index].eigenvalue));
        let finer = ends.into_iter().max_by_key(Vec::len).filter(|finer| *finer != self.mesh);
        if finer.is_some() {
            level.answer.estimate.errors = None;
        }
        let stop = self.conclude(context, level, tolerance);
        let Some(finer) = finer else { return Ok(stop) };
        self.mesh = finer;
        Ok(None)
    }

    /// Keeps a level if it is the best so far, and decides how to go on.
    fn conclude(&mut self, context: &Context, level: Level, tolerance: f64) -> Option<Stop> {
        let Level { answer, modes, known, sources, shapes, error, is_hopeless } = level;
        let size = answer.model.parameters() as f64;
        let is_pointless = answer.estimate.errors.is_some() && error <= tolerance / 2.0;
        let stop = match answer.estimate.worst() <= tolerance {
            true => Some(Stop::Converged),
            false => (is_hopeless || is_pointless || has_stalled(&self.history, size, error)).then_some(Stop::Stalled),
        };
        let reduction = (AIM * tolerance / error).min(0.5);
        let aim = Aim { next: reduction.max(1.0 / MOST_REDUCTION), last: reduction, may_cut_time: true };
        let finer = mesh::refine(context, &self.mesh, &sources, &shapes, aim);
        let is_stuck = std::mem::replace(&mut self.mesh, finer) == self.mesh;
        self.known = known;
        self.history.push([size, error]);
        // A finer mesh that finds other eigenvalues refutes a coarser one, however sure that was.
        let differs = |(old, new): (&Mode, &Mode)| !old.shares_eigenvalue(new);
        let is_refuted = self.modes.iter().zip(&modes).any(differs);
        if is_hopeless
            || is_refuted
            || self.best.as_ref().is_none_or(|best| answer.estimate.worst() <= best.estimate.worst())
        {
            self.best = Some(answer);
            self.modes = modes;
        }
        stop.or(is_stuck.then_some(Stop::Stalled))
    }

    /// Halves the cells of a space that holds too few modes, or gives up.
    fn make_room(&mut self, context: &Context, space: &Space, count: usize) -> Option<Stop> {
        self.halvings += 1;
        if self.halvings <= MOST_HALVINGS {
            self.mesh = mesh::halve_widest(&context.formulation, &self.mesh);
            return None;
        }
        let model = space.model(vec![0.0; space.len()]);
        let estimate = Estimate { doubts: vec![Doubt::TooFewModes(count)], ..Estimate::default() };
        self.best = Some(Answer { richer: model.clone(), model, unknowns: vec![Inferred::unfitted(0.0)], estimate });
        self.modes.clear();
        Some(Stop::Stalled)
    }
}

/// How many modes of the real fields make up those that are asked for.
fn real_modes(context: &Context, asked: Eigenvalue) -> usize {
    if normalise::is_complex(context.formulation.problem) { 2 * asked.count } else { asked.count }
}

/// By field, its size in a typical response of the problem.
///
/// A field that `B` does not read, such as the moment of a plate, may be far larger than its own equation suggests. With
/// too small a scale that equation outweighs the others, and the cells have spurious modes. These lessen the field's size
/// in the response too, so the scales are raised until they stop rising.
fn measure_scales(space: &Space, wanted: Wanted, symbol: &Symbol, budget: &Budget) -> Result<Vec<f64>, Failure> {
    let mut scales = vec![0.0; space.formulation.fields];
    for _ in 0..MOST_RESCALINGS {
        let mass = Mass::new(space, Some(&scales), budget)?;
        let sizes = wanted.operator(&mass, symbol, None, budget)?.field_sizes(budget)?;
        if sizes.iter().zip(&mass.least_scales).all(|(size, scale)| *size <= 1.5 * scale) {
            break;
        }
        scales = sizes.iter().zip(&mass.least_scales).map(|(size, scale)| size.max(*scale)).collect();
    }
    Ok(scales)
}
