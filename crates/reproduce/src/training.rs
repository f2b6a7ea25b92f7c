//! The runs of the experiments, and where they are kept.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use seamline_pde_zoo::Problem;
use seamline_sweep::{Job, Shard, Store, fingerprint};
use seamline_trainer::{Backend, Options, Run};

use crate::experiment::Experiment;
use crate::results::Results;

/// The crates that cannot change the result of a run.
const CRATES_WITHOUT_EFFECT: [&str; 3] = ["cli", "plot", "reproduce"];

pub(crate) struct Training<'a> {
    store: Store,
    backend: Backend,
    /// Each with the problems of its rows.
    experiments: Vec<(&'a Experiment, Vec<Problem>)>,
}

impl<'a> Training<'a> {
    pub(crate) fn new(store: Store, experiments: &[&'a Experiment], backend: Backend) -> Result<Self> {
        let trained = experiments.iter().filter(|experiment| experiment.is_trained());
        let experiments = trained.map(|&experiment| Ok((experiment, experiment.problems()?))).collect::<Result<_>>()?;
        Ok(Self { store, backend, experiments })
    }

    /// Trains whatever the store lacks of a shard of the first seeds.
    pub(crate) fn run(&self, shard: Shard) -> Result<()> {
        let jobs = Vec::from_iter(self.first_jobs().map(|(_, job)| job));
        self.train(&self.store.share(&jobs, shard))
    }

    /// Trains the runs that the experiments [want](Experiment::wants) next, and says whether there were any.
    pub(crate) fn run_wanted(&self, results: &Results) -> Result<bool> {
        let wanted = self.jobs().filter(|(owner, job)| owner.wants(job.label, job.options.seed, results.of(owner)));
        let jobs = Vec::from_iter(wanted.map(|(_, job)| job));
        if !jobs.is_empty() {
            self.train(&jobs)?;
        }
        Ok(!jobs.is_empty())
    }

    fn train(&self, jobs: &[Job]) -> Result<()> {
        eprintln!("Runs are kept in {}", self.store.root().display());
        let failures = self.store.train(jobs, |event| eprintln!("{event}"))?;
        ensure!(failures.is_empty(), "{} runs failed; their messages are above", failures.len());
        Ok(())
    }

    /// Names each run of the first seeds that the store lacks, and returns how many there are.
    pub(crate) fn list_missing(&self) -> usize {
        let missing = Vec::from_iter(self.first_jobs().filter(|(_, job)| self.store.open(job).is_err()));
        for (experiment, job) in &missing {
            eprintln!("missing from {}: {}: {job}", self.store.root().display(), experiment.name);
        }
        missing.len()
    }

    /// An experiment's finished runs with their labels, by row and then by seed.
    pub(crate) fn finished(&self, experiment: &Experiment) -> Vec<(&str, Run)> {
        let jobs = self.jobs().filter(|(owner, _)| owner.name == experiment.name);
        jobs.filter_map(|(_, job)| Some((job.label, self.store.open(&job).ok()?))).collect()
    }

    fn first_jobs(&self) -> impl Iterator<Item = (&Experiment, Job<'_>)> {
        self.jobs().filter(|(experiment, job)| experiment.first_seeds().contains(&job.options.seed))
    }

    fn jobs(&self) -> impl Iterator<Item = (&Experiment, Job<'_>)> {
        let options = |seed| Options { seed, backend: self.backend, judges_networks: false, ..Options::default() };
        self.experiments.iter().flat_map(move |&(experiment, ref problems)| {
            experiment.plan.rows.iter().zip(problems).flat_map(move |(row, problem)| {
                let job = move |&seed| (experiment, Job { label: &row.label, problem, options: options(seed) });
                experiment.plan.seeds.iter().map(job)
            })
        })
    }
}

/// A folder named for the solver's sources, so that a change to them retrains, and a change to a figure does not.
pub(crate) fn folder_for_sources() -> Result<PathBuf> {
    let mut files = BTreeMap::from([(PathBuf::new(), crate::read("Cargo.lock")?.into_bytes())]);
    for entry in fs::read_dir(crate::root().join("crates"))? {
        let folder = entry?.path();
        if folder.is_dir() && !CRATES_WITHOUT_EFFECT.iter().any(|name| folder.ends_with(name)) {
            read_tree(&folder.join("src"), &mut files)?;
        }
    }
    Ok(crate::root().join("target/reproduce").join(fingerprint(Vec::from_iter(files.values()))))
}

fn read_tree(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            read_tree(&path, files)?;
        } else {
            files.insert(path.clone(), fs::read(&path)?);
        }
    }
    Ok(())
}
