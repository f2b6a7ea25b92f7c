//! The error from misfits that are small in each of many subdomains, and have the same sign across them.
//!
//! A subdomain's own checks know of no wave longer than itself. So the misfits' means are averaged again over cells of
//! the whole domain, and divided by the misfit that a wave as long as a cell would cause.

use std::collections::BTreeMap;

use seamline_collocation::Slab;
use seamline_model::Check;
use seamline_sampling::Cloud;

use super::coarsen::coarsened;

/// The domain is cut into `2^level` cells an axis, for each level below this.
pub(super) const LEVELS: usize = 4;

/// What one misfit of one site adds to the long waves.
pub(super) struct Trend {
    /// Its index in its site.
    pub(super) misfit: usize,
    pub(super) subdomain: usize,
    /// By level, the error if all its neighbours were alike, with its sign.
    pub(super) effects: [f64; LEVELS],
}

/// One check for each kind of misfit, which names the place of the largest.
pub(super) fn checks<'a>(slab: &Slab, trends: impl Iterator<Item = (&'a Check, &'a Trend)>) -> Vec<Check> {
    let (geometry, mut kinds) = (&slab.problem.geometry, BTreeMap::<_, Vec<_>>::new());
    trends.for_each(|(check, trend)| kinds.entry((&check.quantity, trend.misfit)).or_default().push((check, trend)));
    let bounds = geometry.bounds();
    let domain = Vec::from_iter((0..slab.dimension()).map(|axis| [bounds.lower[axis], bounds.upper[axis]]));
    let of_kind = |members: Vec<(&Check, &Trend)>| {
        let center = |trend: &Trend| geometry.regions()[trend.subdomain].bounds().center();
        let along = |axis: usize| members.iter().map(|(_, trend)| center(trend)[axis]).collect();
        let centers = Cloud::new((0..domain.len()).map(along).collect());
        let effect = |level: usize| {
            let effects = Vec::from_iter(members.iter().map(|(_, trend)| trend.effects[level]));
            coarsened(&effects, &centers, &domain, level as i32)
        };
        let (worst, _) = members.iter().max_by(|(a, _), (b, _)| a.effect.total_cmp(&b.effect))?;
        let effect = (0..LEVELS).map(effect).fold(0.0, f64::max).min(f64::MAX);
        Some(Check { term: "all subdomains".to_owned(), effect, ..(*worst).clone() })
    };
    kinds.into_values().filter_map(of_kind).collect()
}
