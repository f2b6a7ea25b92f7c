//! What must hold before several ranks solve a problem together, and the work that only their leader does.

use std::hash::{DefaultHasher, Hash, Hasher};

use seamline_communicator::Ranks;
use seamline_model::{Family, History, Model, Networks, Solution};
use seamline_nets::Cells;
use seamline_pde_zoo::Problem;
use seamline_series::Series;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::options::Options;

/// Refuses ranks that were given different problems or options, or that outnumber the subdomains. Collective.
pub(crate) fn check_ranks(problem: &Problem, options: &Options, ranks: &Ranks) -> Result<(), Error> {
    check_alike(problem, options, ranks)?;
    if ranks.size() > problem.subdomains.len() {
        return Err(Error::TooManyRanks { ranks: ranks.size(), subdomains: problem.subdomains.len() });
    }
    Ok(())
}

/// Refuses ranks that were given different problems or options. Collective.
pub(crate) fn check_alike(problem: &Problem, options: &Options, ranks: &Ranks) -> Result<(), Error> {
    if ranks.is_alone() {
        return Ok(());
    }
    let Options { seed, backend, time_limit, tolerance, judges_networks: _ } = *options;
    let mut hasher = DefaultHasher::new();
    (&problem.text, seed, std::mem::discriminant(&backend), time_limit, tolerance.map(f64::to_bits)).hash(&mut hasher);
    problem.files.iter().for_each(|file| file.bytes.hash(&mut hasher));
    let digest = hasher.finish() as f64;
    if ranks.any(ranks.of_leader(digest) != digest) {
        return Err(Error::UnlikeRanks);
    }
    Ok(())
}

/// Does some work on the leader while the other ranks wait, and gives its result to all. Collective.
pub(super) fn on_leader<T: Serialize + DeserializeOwned>(
    ranks: &Ranks,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    if ranks.is_alone() {
        return work();
    }
    if !ranks.is_leader() {
        let message = ranks.broadcast(Vec::new());
        let outcome = serde_json::from_slice(&message).unwrap_or_else(|cause| Err(cause.to_string()));
        return outcome.map_err(Error::Leader);
    }
    let outcome = work();
    let message = serde_json::to_vec(&outcome.as_ref().map_err(ToString::to_string));
    ranks.broadcast(message.expect("every key is a string"));
    outcome
}

/// A model as the leader sends it.
#[derive(Serialize, Deserialize)]
enum Message {
    Cells(Cells, Vec<f64>),
    Networks(Networks),
    Family(Box<Family>),
    Series(Series),
}

/// Solves by the default method on the leader alone, and gives every rank the solution and whether it was halted. Collective.
pub(crate) fn solve_on_leader(
    problem: &Problem,
    ranks: &Ranks,
    solve: impl FnOnce() -> Result<(Solution, bool), Error>,
) -> Result<(Solution, bool), Error> {
    if ranks.is_alone() {
        return solve();
    }
    let (model, summary, history, modes, has_halted) = on_leader(ranks, || {
        let (Solution { model, summary, history, modes }, has_halted) = solve()?;
        let model = match model {
            Model::Cells { cells, unknowns } => Message::Cells(cells, unknowns),
            Model::Networks(networks) => Message::Networks(networks),
            Model::Family { family, .. } => Message::Family(std::sync::Arc::unwrap_or_clone(family).into()),
            Model::Series(series) => Message::Series(series),
        };
        Ok((model, summary, history.to_csv(problem), modes, has_halted))
    })?;
    let history = History::from_csv(history.as_bytes()).map_err(|cause| Error::Leader(cause.to_string()))?;
    let model = match model {
        Message::Cells(cells, unknowns) => Model::Cells { cells, unknowns },
        Message::Networks(networks) => Model::Networks(networks),
        Message::Family(family) => Model::Family { family: family.into(), values: None },
        Message::Series(series) => Model::Series(series),
    };
    Ok((Solution { model, summary, history, modes }, has_halted))
}
