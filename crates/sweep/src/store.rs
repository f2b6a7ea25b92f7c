//! Where runs are kept: one folder each, named by all that decides the result.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use seamline_model::FolderWriter;
use seamline_pde_zoo::Problem;
use seamline_trainer::{Backend, Device, Options, Run, RunError, Summary};

use crate::Error;

/// One run to train.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    /// What progress calls it. It has no part in the run.
    pub label: &'a str,
    /// What to solve.
    pub problem: &'a Problem,
    /// The seed, the engine, the time limit and the tolerance.
    pub options: Options,
}

impl fmt::Display for Job<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, seed {}", self.label, self.options.seed)
    }
}

/// A folder of runs. It knows nothing of the code that trained them, so give each build a folder of its own.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The folder is made when the first run needs it.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The folder that holds the run folders.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a job's run is, or will be. Jobs with the same resolved problem and options share it.
    pub fn folder(&self, Job { problem, options, .. }: &Job) -> PathBuf {
        let mut text: serde_json::Value = serde_yaml::from_str(&problem.text).expect("a problem's text is YAML");
        text.sort_all_objects();
        // The order of keys matters for the subdomains and the fields alone.
        let order = Vec::from_iter(problem.subdomains.iter().map(|subdomain| &subdomain.name).chain(&problem.fields));
        // Shards on different GPUs fill one table.
        let backend = match options.backend {
            Backend::Torch(Device::CudaIndex(_)) => Backend::Torch(Device::Cuda),
            other => other,
        };
        let Options { time_limit, tolerance, judges_networks, .. } = options;
        let settings = format!("{text} {order:?} {backend:?} {time_limit:?} {tolerance:?} {judges_networks}");
        let key = fingerprint((settings, &problem.files));
        self.root.join(format!("{key}-seed{}", options.seed))
    }

    /// The job's finished run.
    pub fn open(&self, job: &Job) -> Result<Run, RunError> {
        Run::open(&self.folder(job))
    }

    /// The first job of each run.
    pub(crate) fn distinct<'a, 'j>(&self, jobs: &'a [Job<'j>]) -> impl Iterator<Item = &'a Job<'j>> {
        let mut folders = BTreeSet::new();
        jobs.iter().filter(move |job| folders.insert(self.folder(job)))
    }

    pub(crate) fn make_root(&self) -> Result<(), Error> {
        make(&self.root)
    }

    pub(crate) fn solve(&self, job: &Job) -> Result<Summary, Error> {
        let solution = seamline_trainer::solve(job.problem, &job.options, &mut ())?;
        let run = Run { problem: job.problem.clone(), solution };
        let folder = self.folder(job);
        make(&folder)?;
        let writer = FolderWriter::lock(&folder)?;
        // The store named this folder after the job, so what it holds of a run is a damaged one of ours.
        for name in Run::FILES.into_iter().chain(job.problem.files.iter().map(|file| file.name.as_str())) {
            let _ = fs::remove_file(folder.join(name));
        }
        run.save_with(&writer)?;
        Ok(run.solution.summary)
    }
}

fn make(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::Folder { path: folder.to_owned(), cause })
}

/// A name for whatever is made from `inputs`. A new toolchain may change it, which costs a retraining.
pub fn fingerprint(inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use seamline_pde_zoo::Source;

    use super::*;

    #[test]
    fn a_folder_follows_the_resolved_problem_and_the_options() {
        let folder = |assignments: &[&str], options| {
            let problem = assignments.iter().copied().fold(Source::open("paper/poisson2d"), Source::set).load();
            Store::new("runs").folder(&Job { label: assignments[0], problem: &problem.unwrap(), options })
        };
        let options = Options::default();
        let plain = folder(&["net.rank=16"], options);
        assert_eq!(plain, folder(&["net={rank: 16, basis: tanh, kind: separable, hidden: [16, 16, 16]}"], options));

        let left = "subdomains.left={shape: {box: {x: [0, 0.46], y: [0, 1]}}}";
        assert_ne!(plain, folder(&["subdomains.left=null", left], options));
        assert_ne!(plain, folder(&["training.phases.0.learning_rate=6e-4"], options));
        assert_ne!(plain, folder(&["net.rank=16"], Options { seed: 1, ..options }));
        let on = |device| folder(&["net.rank=16"], Options { backend: Backend::Torch(device), ..options });
        assert!(on(Device::CudaIndex(1)) == on(Device::Cuda) && on(Device::Cpu) != on(Device::Cuda));
        let time_limit = Some(std::time::Duration::from_secs(1));
        assert_ne!(plain, folder(&["net.rank=16"], Options { time_limit, ..options }));
        assert_ne!(plain, folder(&["net.rank=16"], Options { tolerance: Some(1e-3), ..options }));
    }
}
