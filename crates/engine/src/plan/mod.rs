//! The analysis of an objective that both engines share: no numbers are crunched here but the data's.

mod axes;
mod formulas;
mod reading;

use std::ops::Range;

pub(crate) use axes::AxisPoints;
pub use formulas::evaluate_data;
pub(crate) use formulas::{Formulas, Input, evaluate_along};
pub(crate) use reading::Reading;
use seamline_sampling::{Cloud, Grid};

use crate::{Error, Objective, Patch, Points};

/// The patch's grid, if every network on it has a body for each of several axes. Other patches go point by point.
pub(crate) fn separable_grid<'a>(objective: &Objective, patch: &'a Patch) -> Option<&'a Grid> {
    match &patch.points {
        Points::Grid(grid) if objective.sides(patch).iter().all(|network| network.bodies() > 1) => Some(grid),
        _ => None,
    }
}

/// The points of a patch that one block of a Jacobian holds.
const BLOCK_POINTS: usize = 512;

/// The most points of one patch that are stored one by one. It takes a few gigabytes.
pub(crate) const MOST_POINTS: usize = 1 << 25;

pub(crate) fn check_size(patch: &Patch) -> Result<(), Error> {
    match patch.points.count() {
        ..=MOST_POINTS => Ok(()),
        found => Err(Error::TooManyPoints { found }),
    }
}

/// Some of a patch's points, with their data columns and, last, their weights.
pub(crate) struct Piece {
    pub(crate) cloud: Cloud,
    pub(crate) columns: Vec<Vec<f64>>,
}

impl Piece {
    /// All of a patch's points.
    pub(crate) fn whole(patch: &Patch, formulas: &Formulas) -> Result<Self, Error> {
        check_size(patch)?;
        let cloud = patch.points.cloud().into_owned();
        let mut columns = formulas.training_data(&cloud)?;
        columns.push(patch.point_weights());
        Ok(Self { cloud, columns })
    }

    /// A patch cut into the blocks of a Jacobian.
    pub(crate) fn blocks(patch: &Patch, formulas: &Formulas) -> Result<Vec<Self>, Error> {
        let mut whole = Self::whole(patch, formulas)?;
        take_roots_of_weights(&mut whole.columns);
        Ok((0..whole.cloud.len()).step_by(BLOCK_POINTS).map(|first| whole.part(first..first + BLOCK_POINTS)).collect())
    }

    /// The points in `range`, as far as there are any.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        let range = range.start..range.end.min(self.cloud.len());
        let columns = self.columns.iter().map(|column| column[range.clone()].to_vec()).collect();
        Self { cloud: self.cloud.select(&Vec::from_iter(range)), columns }
    }
}

/// Makes the weights, a piece's last column, fit to multiply residuals rather than their squares.
pub(crate) fn take_roots_of_weights(columns: &mut [Vec<f64>]) {
    columns.last_mut().into_iter().flatten().for_each(|weight| *weight = weight.sqrt());
}

/// The index of `item` in `items`, which gains it if it is new.
pub(crate) fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
