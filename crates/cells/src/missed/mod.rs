//! What the quadrature points miss of a solution's misfits.
//!
//! A richer space has more points, but they may miss the same: the latent heat of a narrow melting range, or most of a
//! source that is infinite somewhere. So such places are integrated again with graded rules. The difference is a load on
//! the richer solve, which finds its effect everywhere and at all later times, and the cells to blame for it.

mod crossings;
mod lines;
mod poles;

pub(crate) use poles::Divisors;
use rayon::prelude::*;

use crate::budget::{Budget, Failure};
use crate::dense::add_scaled;
use crate::sites::{Amendment, Kind, Site};
use crate::space::{Loads, Space};

impl Space<'_> {
    /// Amends each site by what its points miss of a function's misfits.
    pub(crate) fn amend(&mut self, function: &[f64], unknowns: &[f64], budget: &Budget) -> Result<(), Failure> {
        let amendments = self.amendments(function, unknowns, budget)?;
        self.sites.iter_mut().zip(amendments).for_each(|(site, amendment)| site.amendment = amendment);
        Ok(())
    }

    /// Whether the misfits are linearised at any point.
    pub(crate) fn has_tangents(&self) -> bool {
        self.sites.iter().any(|site| !site.amendment.tangents.is_empty())
    }

    /// Makes the misfits nonlinear again at all points.
    pub(crate) fn drop_tangents(&mut self) {
        self.sites.iter_mut().for_each(|site| site.amendment.tangents.clear());
    }

    /// Changes some loads so that the amendments are in effect those of another function. Says whether they differ.
    pub(crate) fn amend_loads(&self, loads: &mut Loads, function: &[f64], budget: &Budget) -> Result<bool, Failure> {
        if self.sites.iter().all(|site| site.misfits.watches.is_empty()) {
            return Ok(false);
        }
        let amendments = self.amendments(function, &loads.unknowns, budget)?;
        let mut differ = false;
        loads.offsets.resize(self.sites.len(), Vec::new());
        for ((site, new), offsets) in self.sites.iter().zip(amendments).zip(&mut loads.offsets) {
            if new.shifts != site.amendment.shifts {
                differ = true;
                offsets.resize(site.misfits.list.len() * site.len(), 0.0);
                add_scaled(offsets, 1.0, &site.amendment.shifts.concat());
                add_scaled(offsets, -1.0, &new.shifts.concat());
            }
        }
        Ok(differ)
    }

    fn amendments(&self, function: &[f64], unknowns: &[f64], budget: &Budget) -> Result<Vec<Amendment>, Failure> {
        let totals = self.totals(function, unknowns);
        let of_site = |site: &Site| {
            let is_stated = matches!(site.kind, Kind::Equation | Kind::Wall | Kind::Point);
            let beside_pole = poles::Patch::beside_a_pole(site).filter(|_| is_stated);
            if beside_pole.is_none() && (!is_stated || site.misfits.watches.is_empty()) {
                return Ok(Amendment::default());
            }
            let values = totals.given_to(site, self.values_at(site, function, unknowns));
            let mut amendment = match lines::over_box(self, site, &values) {
                Some(whole) => {
                    let values = totals.given_to(&whole, self.values_at(&whole, function, unknowns));
                    lines::of_cut_cell(self, site, &whole, &values, budget)?
                }
                None => lines::of_site(site, &values, budget)?,
            };
            if let Some(patch) = beside_pole {
                amendment.shift_by(&patch.missed_means(self, &values, budget)?, site.len());
            }
            Ok(amendment)
        };
        self.sites.par_iter().map(of_site).collect()
    }
}
