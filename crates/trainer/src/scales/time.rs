//! How fast the fields change in time, and what the slab before says of the next.

use seamline_collocation::{Site, Slab};
use seamline_expr::{Expr, Field};
use seamline_model::Term;

use super::estimate::misfits;
use super::sample::mean_and_deviation;
use super::{LocalScales, Scales, gain};

impl Scales {
    /// Sets each subdomain's rate to that at which its equations' highest derivatives in time balance their terms
    /// without any. Says whether the rates have settled.
    pub(super) fn balance_rates(&mut self, slab: &Slab, sites: &[&Site]) -> bool {
        let time = slab.dimension();
        let mut has_settled = true;
        for site in sites.iter().filter(|site| slab.span.is_some() && matches!(site.term, Term::Equation(_))) {
            let subdomain = site.term.subdomains()[0];
            let rates = misfits(&[site], false).into_iter().filter_map(|(_, formula)| {
                let slopes = self.sensitivity(site, formula).0;
                let wavenumbers = &self.subdomains[subdomain].wavenumbers;
                let size = |(field, slope): &(Field, f64)| {
                    slope * self.fields[field.index].size * gain(field.partial, &wavenumbers[..time])
                };
                let of_order = |order| slopes.iter().filter(|(f, _)| f.partial.0[time] == order).map(size).sum::<f64>();
                let order = slopes.iter().map(|(field, _)| field.partial.0[time]).max().filter(|&order| order > 0)?;
                Some(((of_order(0) / of_order(order)).ln() / f64::from(order), order))
                    .filter(|(log, _)| log.is_finite())
            });
            // In a system one field's rate is overstated as much as another's is understated, until their sizes agree.
            let (logs, orders): (Vec<f64>, Vec<u8>) = rates.unzip();
            let LocalScales { slowest, wavenumbers, oscillations, resonances, .. } = &mut self.subdomains[subdomain];
            let rate = mean_and_deviation(&logs).0.exp().max(slowest[time]).max(oscillations[time]);
            has_settled &= (rate / wavenumbers[time]).ln().abs() < 0.1;
            wavenumbers[time] = rate;
            resonances[time] = if orders.contains(&2) { rate } else { 0.0 };
        }
        has_settled
    }

    /// Raises the wavenumbers in space to those of the state that the slab before hands over.
    pub(super) fn estimate_wavenumbers_of_past(&mut self, slab: &Slab, sites: &[&Site]) {
        let Some(past) = &slab.past else { return };
        for site in sites.iter().filter(|site| matches!(site.term, Term::Initial(_))) {
            let subdomain = site.term.subdomains()[0];
            let fields = self.fields.len();
            for (axis, index) in (0..slab.dimension()).flat_map(|axis| (0..fields).map(move |index| (axis, index))) {
                let slope = Expr::field(index).diff(axis);
                let columns = past.sampler(&[subdomain], &[slope.diff(axis), slope]).at(&site.points.cloud());
                let [bend, slope] = [0, 1].map(|column| columns[column].iter().map(|x| x.abs()).sum::<f64>());
                // Below this, the slope of a field that has become flat is the network's own noise.
                let known = &mut self.subdomains[subdomain].wavenumbers[axis];
                let noise = 1e-3 * past.scales[index].size;
                *known = known.max(bend / (slope + noise * *known * columns[0].len() as f64));
            }
        }
    }
}
