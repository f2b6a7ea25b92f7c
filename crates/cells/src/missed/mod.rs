//! What the quadrature points miss of a solution's misfits.
//!
//! A richer space has more points, but they may miss the same: the latent heat of a narrow melting range, or most of a
//! source that is infinite somewhere. Two rules may also err alike by chance on a peak that neither resolves.
//! So such places are integrated again with graded rules. The difference is a load on the richer solve, which finds its
//! effect everywhere and at all later times, and the cells to blame for it.

mod crossings;
mod lines;
mod patch;
mod poles;

use patch::Patch;
use rayon::prelude::*;

use crate::budget::{Budget, Failure};
use crate::dense::add_scaled;
use crate::integrals::Totals;
use crate::misfits::Values;
use crate::sites::{Amendment, Integrand, Kind, Site};
use crate::space::{AtSites, Space};

impl Space<'_> {
    /// Amends each site by what its points miss of a function's misfits.
    pub(crate) fn amend(&mut self, function: &[f64], unknowns: &[f64], budget: &Budget) -> Result<(), Failure> {
        let of_part = |part: &Integrand| self.amendment(&part.site, function, unknowns, None, budget);
        let amendments: Vec<_> = self.integrals.parts.par_iter().map(of_part).collect::<Result<_, _>>()?;
        for (part, amendment) in self.integrals.parts.iter_mut().zip(amendments) {
            part.site.amendment = amendment;
        }
        let amendments = self.amendments(function, unknowns, budget)?;
        self.sites.iter_mut().zip(amendments).for_each(|(site, amendment)| site.amendment = amendment);
        Ok(())
    }

    /// Whether any misfit may jump, kink or peak as a function of the fields.
    pub(crate) fn has_watches(&self) -> bool {
        self.sites.iter().any(|site| !site.misfits.watches.is_empty())
    }

    /// Whether the misfits are linearised at any point.
    pub(crate) fn has_tangents(&self) -> bool {
        self.sites.iter().any(|site| !site.amendment.tangents.is_empty())
    }

    /// Makes the misfits nonlinear again at all points.
    pub(crate) fn drop_tangents(&mut self) {
        let parts = self.integrals.parts.iter_mut().map(|part| &mut part.site);
        self.sites.iter_mut().chain(parts).for_each(|site| site.amendment.tangents.clear());
    }

    /// What the points miss of a function's misfits, beyond any amendments that the sites have. `None` if nothing.
    pub(crate) fn missed(
        &self,
        function: &[f64],
        unknowns: &[f64],
        budget: &Budget,
    ) -> Result<Option<AtSites>, Failure> {
        let amendments = self.amendments(function, unknowns, budget)?;
        let pairs = || self.sites.iter().zip(&amendments);
        let difference = |(site, new): (&Site, &Amendment)| {
            let mut difference = vec![0.0; site.misfits.list.len() * site.len()];
            add_scaled(&mut difference, 1.0, &new.shifts.concat());
            add_scaled(&mut difference, -1.0, &site.amendment.shifts.concat());
            difference
        };
        Ok(pairs().any(|(site, new)| new.shifts != site.amendment.shifts).then(|| pairs().map(difference).collect()))
    }

    /// By misfit, the mean that a site's points miss of a function at peaks, beyond the site's amendment.
    ///
    /// That is nothing for a peak in a source. One in a coefficient makes the richer solve itself lose flux, so that it
    /// may swallow its load with next to no change.
    pub(crate) fn still_missed_at_peaks(
        &self,
        site: &Site,
        function: &[f64],
        unknowns: &[f64],
        budget: &Budget,
    ) -> Result<Vec<f64>, Failure> {
        let may_differ = !site.amendment.at_peaks.is_empty() && site.misfits.has_data_in_slopes;
        let Some(patch) = may_differ.then(|| Patch::new(self, site)).flatten() else { return Ok(Vec::new()) };
        let totals = (!site.misfits.integrals.is_empty()).then(|| self.totals(function, unknowns));
        let values = self.values_with(site, function, unknowns, totals.as_ref());
        let mut means = patch.missed_in(&patch.parts_at_peaks().unwrap_or_default(), (function, &values), budget)?;
        add_scaled(&mut means, -1.0, &site.amendment.at_peaks);
        Ok(means)
    }

    fn amendments(&self, function: &[f64], unknowns: &[f64], budget: &Budget) -> Result<Vec<Amendment>, Failure> {
        let totals = self.totals(function, unknowns);
        self.sites.par_iter().map(|site| self.amendment(site, function, unknowns, Some(&totals), budget)).collect()
    }

    /// `totals` are for a site whose misfits may read integrals.
    fn amendment(
        &self,
        site: &Site,
        function: &[f64],
        unknowns: &[f64],
        totals: Option<&Totals>,
        budget: &Budget,
    ) -> Result<Amendment, Failure> {
        let is_stated = matches!(site.kind, Kind::Equation | Kind::Initial | Kind::Wall | Kind::Point);
        let is_interface = site.sides.iter().any(|side| side.cell.subdomain != site.sides[0].cell.subdomain);
        if !is_stated && !is_interface {
            return Ok(Amendment::default());
        }
        let may_be_narrow = !site.misfits.divisors.is_empty() || !site.misfits.peaks.is_empty();
        let patch = (is_stated && may_be_narrow).then(|| Patch::new(self, site)).flatten();
        let at_pole = patch.as_ref().filter(|patch| patch.is_beside_a_pole());
        let at_peaks = patch.as_ref().and_then(|patch| Some((patch, patch.parts_at_peaks()?)));
        if at_pole.is_none() && at_peaks.is_none() && site.misfits.watches.is_empty() {
            return Ok(Amendment::default());
        }
        let values = self.values_with(site, function, unknowns, totals);
        let mut amendment = match lines::over_box(self, site, &values) {
            Some(whole) => {
                lines::of_cut_cell(self, site, &whole, &self.values_with(&whole, function, unknowns, totals), budget)?
            }
            None => lines::of_site(site, &values, budget)?,
        };
        if let Some(patch) = at_pole {
            amendment.shift_by(&patch.missed_at_poles((function, &values), budget)?, site.len());
        } else if let Some((patch, parts)) = at_peaks {
            let means = patch.missed_in(&parts, (function, &values), budget)?;
            amendment.shift_by(&means, site.len());
            amendment.at_peaks = means;
        }
        Ok(amendment)
    }

    fn values_with<'a>(
        &self,
        site: &'a Site,
        function: &[f64],
        unknowns: &'a [f64],
        totals: Option<&Totals>,
    ) -> Values<'a> {
        totals
            .into_iter()
            .fold(self.values_at(site, function, unknowns), |values, totals| totals.given_to(site, values))
    }
}
