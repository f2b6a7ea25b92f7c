//! Draws the collocation points of every term.

use rand::Rng;
use seamline_sampling::Error;

use crate::coupling::Couplings;
use crate::misfit::Site;
use crate::sites::{Counts, boundary, interior};
use crate::slab::Slab;
use crate::{given, seams};

/// The sites of every term, in the terms' order, given the counts of each subdomain.
pub fn draw(slab: &Slab, counts: &[Counts], couplings: Couplings, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let mut sites = Vec::new();
    for (index, counts) in counts.iter().enumerate() {
        sites.extend(interior(slab, index, counts, rng)?);
        sites.extend(boundary(slab, index, counts, rng)?);
        sites.extend(given::sites(slab, index, counts, rng)?);
    }
    sites.extend(seams::sites(slab, counts, couplings, rng)?);
    sites.retain(|site| !site.misfits.is_empty() && site.points.count() > 0);
    sites.sort_by_key(|site| site.term);
    Ok(sites)
}
