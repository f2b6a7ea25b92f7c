//! What is refused before anything large is allocated.

use super::cholesky::Plan;
use super::options::{Options, Scaling};
use super::problem::Structure;
use crate::{Error, memory};

/// A bound on the solver's vectors with an entry for each parameter, and on those with one for each residual.
const VECTORS: u128 = 8;

/// About what conjugate gradients hold for a group, in squares of its size: a block, its factor, modes and couplings.
const SQUARES_A_GROUP: u128 = 4;

pub(super) fn options(options: &Options) -> Result<(), Error> {
    if !(options.damping > 0.0 && options.damping.is_finite()) {
        return Err(Error::Setting { name: "damping", expected: "positive and finite", found: options.damping });
    }
    match options.scaling {
        Scaling::Marquardt { floor } if !(floor > 0.0 && floor <= 1.0) => {
            Err(Error::Setting { name: "the floor of the scaling", expected: "positive and at most 1", found: floor })
        }
        _ => Ok(()),
    }
}

/// The plan of the system, if the structure is sound and both the system and the Jacobian fit in memory.
pub(super) fn plan(structure: &Structure) -> Result<Plan, Error> {
    groups(structure)?;
    // On its own first: once this fits, no count in the plan can overflow.
    let stored = jacobian_and_vectors(structure);
    fits("the Jacobian", stored)?;
    let plan = Plan::new(structure);
    fits("the Jacobian with its normal equations", stored + plan.entries())?;
    Ok(plan)
}

/// Whether the structure is sound, and conjugate gradients on its first `own` groups fit in memory.
pub(super) fn iterative(structure: &Structure, own: usize) -> Result<(), Error> {
    blocks(structure)?;
    let squares = structure.groups[..own].iter().map(|&size| SQUARES_A_GROUP.saturating_mul((size as u128).pow(2)));
    fits("the Jacobian with its normal equations", squares.fold(jacobian_and_vectors(structure), u128::saturating_add))
}

/// Checks the arguments of a solve against the solver's `own` structure.
pub(super) fn shapes(own: &Structure, given: &Structure, x: &[f64], right_sides: &[Vec<f64>]) -> Result<(), Error> {
    let expected = own.parameters();
    let sides = right_sides.iter().map(|side| ("entries in a right side", side.len()));
    match sides.chain([("parameters", x.len())]).find(|&(_, found)| found != expected) {
        Some((what, found)) => Err(Error::Length { what, expected, found }),
        None if own != given => Err(Error::Structure),
        None => Ok(()),
    }
}

fn groups(structure: &Structure) -> Result<(), Error> {
    let groups = structure.groups.len();
    if groups > Structure::MAX_GROUPS {
        return Err(Error::Setting { name: "the number of groups", expected: "at most 1024", found: groups as f64 });
    }
    blocks(structure)
}

pub(super) fn blocks(structure: &Structure) -> Result<(), Error> {
    let groups = structure.groups.len();
    for (index, block) in structure.blocks.iter().enumerate() {
        let unsound = |(position, group): (usize, &usize)| *group >= groups || block.groups[..position].contains(group);
        if block.groups.iter().enumerate().any(unsound) {
            return Err(Error::Block { block: index, groups, found: block.groups.clone() });
        }
    }
    Ok(())
}

fn jacobian_and_vectors(structure: &Structure) -> u128 {
    let parameters: u128 = structure.groups.iter().map(|&size| size as u128).sum();
    structure.blocks.iter().fold(VECTORS * parameters, |total, block| {
        let width: u128 = block.groups.iter().map(|&group| structure.groups[group] as u128).sum();
        total.saturating_add((width + VECTORS).saturating_mul(block.rows as u128))
    })
}

fn fits(what: &'static str, numbers: u128) -> Result<(), Error> {
    let bytes = u64::try_from(numbers).unwrap_or(u64::MAX).saturating_mul(size_of::<f64>() as u64);
    memory::check(what, bytes, None, "use fewer residuals, smaller groups, or L-BFGS")
}
