//! The units of work that threads share: each patch is cut into tasks of the kind that suits it best.

use std::ops::Range;

use super::expansion::Expansion;
use super::grid::{self, Slabs};
use super::grid_free::GridFree;
use super::scattered::Scattered;
use super::scratch::Scratch;
use super::table::{Requests, Table, Tap};
use crate::plan::{self, Formulas};
use crate::{Error, GridFree as Policy, Objective, Patch, Real};

pub(super) enum Work<T> {
    Scattered(Scattered<T>),
    Grid(Slabs<T>),
    GridFree(GridFree<T>),
}

impl<T: Real> Work<T> {
    pub(super) fn split(
        objective: &Objective,
        layout: &[Range<usize>],
        patch: &Patch,
        policy: Policy,
        requests: &mut Requests,
    ) -> Result<Vec<Self>, Error> {
        let Some(grid) = plan::separable_grid(objective, patch) else {
            return Ok(Scattered::split(objective, layout, patch)?.into_iter().map(Self::Scattered).collect());
        };
        let (sides, formulas) = (objective.sides(patch), Formulas::new(&patch.residuals));
        if policy != Policy::Never
            && let Some(expansion) = Expansion::new(&sides, &patch.residuals, grid)
        {
            let mut work = GridFree::new(expansion, patch, grid);
            if policy == Policy::Always || work.effort() < grid::cost::<T>(&sides, &formulas, grid) {
                work.connect(patch, grid, requests);
                return Ok(vec![Self::GridFree(work)]);
            }
        }
        plan::check_size(patch)?;
        Ok(Slabs::split(objective, patch, grid, &formulas, requests)?.into_iter().map(Self::Grid).collect())
    }

    /// The multiply-adds in its matrix products.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Scattered(work) => work.cost(),
            Self::Grid(work) => work.cost(),
            Self::GridFree(work) => work.cost(),
        }
    }

    /// Gives the loss. The derivatives stay in the [taps](Self::taps) or the [gradients](Self::gradients).
    pub(super) fn run(&mut self, parameters: &[T], tables: &[Table<T>], scratch: &mut Scratch<T>) -> f64 {
        match self {
            Self::Scattered(work) => work.run(parameters, scratch),
            Self::Grid(work) => work.run(tables, scratch),
            Self::GridFree(work) => work.run(tables, scratch),
        }
    }

    pub(super) fn taps(&self) -> &[Tap<T>] {
        match self {
            Self::Scattered(_) => &[],
            Self::Grid(work) => &work.taps,
            Self::GridFree(work) => &work.taps,
        }
    }

    /// One a side, for work that goes all the way back to the parameters by itself.
    pub(super) fn gradients(&self) -> &[Vec<T>] {
        match self {
            Self::Scattered(work) => &work.gradients,
            Self::Grid(_) | Self::GridFree(_) => &[],
        }
    }
}

pub(super) struct Task<T> {
    pub(super) patch: usize,
    pub(super) term: usize,
    pub(super) work: Work<T>,
    pub(super) active: bool,
    /// From the last run.
    pub(super) loss: f64,
}
