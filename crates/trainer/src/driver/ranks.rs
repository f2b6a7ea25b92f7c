//! What must hold before several ranks solve a problem together.

use std::hash::{DefaultHasher, Hash, Hasher};

use seamline_communicator::Ranks;
use seamline_pde_zoo::Problem;

use crate::error::Error;
use crate::options::Options;

/// Refuses ranks that were given different problems or options, or that outnumber the subdomains. Collective.
pub(crate) fn check_ranks(problem: &Problem, options: &Options, ranks: &Ranks) -> Result<(), Error> {
    if ranks.is_alone() {
        return Ok(());
    }
    let Options { seed, backend, time_limit, tolerance } = *options;
    let mut hasher = DefaultHasher::new();
    (&problem.text, seed, std::mem::discriminant(&backend), time_limit, tolerance.map(f64::to_bits)).hash(&mut hasher);
    problem.files.iter().for_each(|file| file.bytes.hash(&mut hasher));
    let digest = hasher.finish() as f64;
    if ranks.any(ranks.of_leader(digest) != digest) {
        return Err(Error::UnlikeRanks);
    }
    if ranks.size() > problem.subdomains.len() {
        return Err(Error::TooManyRanks { ranks: ranks.size(), subdomains: problem.subdomains.len() });
    }
    Ok(())
}
