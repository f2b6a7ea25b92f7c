//! Whether a root lies beyond a constant that a diffusing field cannot cross.
//!
//! Hold a field at a constant. If its sources and its walls would then nowhere lower it, no diffusion that starts above the
//! constant ever gets below it. That is the comparison principle. An uptake `u^2/(K^2 + u^2)` has such a barrier at zero,
//! and yet there is a root with a negative concentration, to which Newton's method leaps.

use serde::{Deserialize, Serialize};

use super::drive::{Drive, drives, in_cells};
use crate::TRUSTED;
use crate::dense::largest;
use crate::integrals::Totals;
use crate::newton::Root;
use crate::sites::{Kind, Site};
use crate::space::Space;

/// So many constants are tried between the first guess and the furthest value of a root, and zero too.
const LEVELS: usize = 32;

/// A source counts as zero if it is this small beside the source at that furthest value.
const ROUNDING: f64 = 1e-9;

/// A constant that a root has crossed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Barrier {
    pub(super) field: usize,
    level: f64,
    /// 1 if the field should stay above it, and -1 if below.
    side: f64,
    /// How far that root is beyond it, as a relative error.
    pub(super) excess: f64,
    /// Whether the sources at the first guess drive the field towards it everywhere, as an uptake does.
    pub(super) is_approached: bool,
}

impl Barrier {
    /// The barriers that a root has crossed, at most one for each field and side.
    /// `origin` has each field's least and greatest value in the first guess.
    pub(super) fn all_crossed(root: &Root, origin: &[[f64; 2]]) -> Vec<Self> {
        let space = root.linearised.space;
        let totals = space.totals(&root.function, &[]);
        let crossed = |field: usize, side: f64| {
            let held = Held { root, totals: &totals, field, side };
            let values = in_cells(space, &root.function, field);
            let first = origin[field][usize::from(side < 0.0)];
            let depths = values.iter().map(|values| largest(values.iter().map(|value| side * (first - value))));
            let (cell, reach) = depths.enumerate().max_by(|one, other| one.1.total_cmp(&other.1))?;
            let level = held.first_barrier(&space.sites[cell], [first, first - side * reach])?;
            let approaches = |site: &Site| held.drives(site, first).iter().all(|drive| side * drive.rate() <= 0.0);
            let is_approached = level != first && space.sites[..space.mesh.len()].iter().all(approaches);
            Some(Self { field, level, side, excess: excess(space, &values, level, side), is_approached })
        };
        (0..origin.len()).flat_map(|field| [1.0, -1.0].map(|side| crossed(field, side))).flatten().collect()
    }

    /// Whether another root is beyond it too. On a coarse mesh even the right one may be, a little.
    pub(super) fn rules_out(&self, root: &Root) -> bool {
        let space = root.linearised.space;
        let values = in_cells(space, &root.function, self.field);
        excess(space, &values, self.level, self.side) > TRUSTED.min(self.excess / 2.0)
    }
}

/// The misfits at a root, with one field held at a constant.
struct Held<'a> {
    root: &'a Root<'a>,
    totals: &'a Totals<'a>,
    field: usize,
    side: f64,
}

impl Held<'_> {
    /// The first barrier on a way of the field's values. `deepest` is the cell in which the root gets to its end.
    fn first_barrier(&self, deepest: &Site, [from, to]: [f64; 2]) -> Option<f64> {
        if from == to {
            return None;
        }
        let least_rate = |level: f64| {
            self.drives(deepest, level).iter().map(|drive| self.side * drive.rate()).fold(f64::INFINITY, f64::min)
        };
        let mut levels = Vec::from_iter((0..=LEVELS).map(|step| from + (to - from) * step as f64 / LEVELS as f64));
        let rates = Vec::from_iter(levels.iter().map(|&level| least_rate(level)));
        // A source such as `-(T - 293)^2` only touches zero.
        let may_touch =
            |&step: &usize| rates[step] < 0.0 && rates[step - 1] < rates[step] && rates[step] >= rates[step + 1];
        let touch = |step: usize| peak(least_rate, [levels[step - 1], levels[step + 1]]);
        let touches = Vec::from_iter((1..LEVELS).filter(may_touch).map(touch));
        levels.extend(touches.into_iter().chain((from * to < 0.0).then_some(0.0)));
        levels.sort_by(|one, other| (one - from).abs().total_cmp(&(other - from).abs()));
        let slack = ROUNDING * rates[LEVELS].abs();
        levels.into_iter().find(|&level| least_rate(level) >= -slack && self.is_barrier(level, slack))
    }

    /// Whether nothing drives the field across a constant, but for sources that are smaller than `slack`.
    fn is_barrier(&self, level: f64, slack: f64) -> bool {
        self.root.linearised.space.sites.iter().rev().all(|site| {
            let drives = self.drives(site, level);
            match site.kind {
                Kind::Equation => !drives.is_empty() && drives.iter().all(|drive| drive.allows(self.side, slack)),
                _ => drives.iter().all(|drive| drive.allows(self.side, 0.0)),
            }
        })
    }

    fn drives(&self, site: &Site, level: f64) -> Vec<Drive> {
        let mut values =
            self.totals.given_to(site, self.root.linearised.space.values_at(site, &self.root.function, &[]));
        site.hold(&mut values, self.field, level);
        drives(site, &values, self.field)
    }
}

/// Where a function with one peak between two bounds has it, to about 14 digits of their distance.
fn peak(function: impl Fn(f64) -> f64, [mut one, mut other]: [f64; 2]) -> f64 {
    for _ in 0..80 {
        let third = (other - one) / 3.0;
        if function(one + third) < function(other - third) { one += third } else { other -= third }
    }
    one
}

fn excess(space: &Space, values: &[Vec<f64>], level: f64, side: f64) -> f64 {
    let beyond = root_mean_square(space, values, |value| (side * (level - value)).max(0.0));
    beyond / root_mean_square(space, values, |value| value - level)
}

fn root_mean_square(space: &Space, values: &[Vec<f64>], of: impl Fn(f64) -> f64) -> f64 {
    let in_cell = |(cell, (site, values)): (usize, (&Site, &Vec<f64>))| {
        space.weight(cell) * site.mean(values, |value| of(value).powi(2))
    };
    space.sites.iter().zip(values).enumerate().map(in_cell).sum::<f64>().max(0.0).sqrt()
}
