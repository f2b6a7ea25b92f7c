//! Whether a solution of an equation of second order would last, if the equation were the steady state of a diffusion.
//!
//! It would if and only if a source that is positive everywhere raises it everywhere (Berestycki, Nirenberg and Varadhan,
//! 1994). That takes one solve with the factorisation at hand. In a system, the same test shows whether one field
//! responds as a diffusing field does, but not whether the whole is stable.

use super::drive::{drives, in_cells};
use crate::budget::{Budget, Failure};
use crate::dense::largest;
use crate::newton::Root;
use crate::sites::{Kind, Site};

/// The response to the source may be below zero by this share of its peak, since the mesh was not made for it.
const UNDERSHOOT: f64 = 0.1;

pub(super) fn is_stable(root: &Root, field: usize, budget: &Budget) -> Result<bool, Failure> {
    let space = root.linearised.space;
    let totals = space.totals(&root.function, &[]);
    let source = |site: &Site| {
        let mut source = vec![0.0; site.len() * site.misfits.list.len()];
        if site.kind == Kind::Equation {
            let values = totals.given_to(site, space.values_at(site, &root.function, &[]));
            drives(site, &values, field).iter().for_each(|drive| source[drive.row] = drive.orientation);
        }
        source
    };
    let response = root.linearised.solve(&space.sites.iter().map(source).collect(), 1e-3, budget)?.function;
    let values = in_cells(space, &response, field).concat();
    let [rise, fall] = [1.0, -1.0].map(|sign| largest(values.iter().map(|value| sign * value)));
    Ok(fall <= UNDERSHOOT * rise)
}
