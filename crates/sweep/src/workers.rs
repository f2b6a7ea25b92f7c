//! Trains jobs side by side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use seamline_trainer::{Backend, Summary};

use crate::{Error, Job, Store};

/// Runs are trained on workers, so workers get the stack that a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What [`Store::train`] reports. It displays as a line of progress.
#[derive(Debug)]
pub enum Event<'a> {
    /// Training is about to start.
    Planned {
        /// The distinct runs that are yet to be trained.
        pending: usize,
        /// Those that the store has already.
        kept: usize,
    },
    /// A run has ended.
    Ended {
        /// Its job.
        job: &'a Job<'a>,
        /// What came of it.
        outcome: &'a Result<Summary, Error>,
        /// The runs that have ended, this one included.
        count: usize,
        /// As in [`Event::Planned`].
        pending: usize,
    },
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Planned { pending, kept } => write!(formatter, "runs to train: {pending}; already finished: {kept}"),
            Self::Ended { job, outcome, count, pending } => {
                write!(formatter, "[{count}/{pending}] {job}: ")?;
                match outcome {
                    Ok(summary) => write!(formatter, "{} steps in {:.1} s", summary.steps, summary.seconds),
                    Err(error) => write!(formatter, "{error}"),
                }
            }
        }
    }
}

impl Store {
    /// Trains the jobs that have no finished run, in their order, on as many threads as the current rayon pool has.
    /// A run that fails does not stop the others: it is returned, with its job.
    pub fn train<'a>(&self, jobs: &[Job<'a>], report: impl Fn(Event) + Sync) -> Result<Vec<(Job<'a>, Error)>, Error> {
        let (kept, pending): (Vec<&Job>, Vec<_>) = self.distinct(jobs).partition(|job| self.open(job).is_ok());
        self.make_root()?;
        report(Event::Planned { pending: pending.len(), kept: kept.len() });

        let started = AtomicUsize::new(0);
        let ended = AtomicUsize::new(0);
        let failures = Mutex::new(Vec::new());
        let work = || {
            while let Some(&job) = pending.get(started.fetch_add(1, Ordering::Relaxed)) {
                let outcome = self.solve(job);
                let count = ended.fetch_add(1, Ordering::Relaxed) + 1;
                report(Event::Ended { job, outcome: &outcome, count, pending: pending.len() });
                failures.lock().expect("no holder panics").extend(outcome.err().map(|error| (*job, error)));
            }
        };
        let pools = pools(&pending)?;
        thread::scope(|scope| pools.iter().for_each(|pool| drop(scope.spawn(|| pool.install(work)))));
        Ok(failures.into_inner().expect("no holder panics"))
    }
}

/// A pool for each run in flight. Whole runs share cores better than the parts of a step do, so a run gets more than
/// one thread only if there are more threads than runs. libtorch takes every core, or the one GPU, by itself.
fn pools(jobs: &[&Job]) -> Result<Vec<ThreadPool>, Error> {
    let threads = rayon::current_num_threads();
    let uses_torch = jobs.iter().any(|job| matches!(job.options.backend, Backend::Torch(_) | Backend::Auto));
    let workers = jobs.len().min(if uses_torch { 1 } else { threads });
    let pool = |_| Ok(ThreadPoolBuilder::new().num_threads(threads / workers).stack_size(STACK_BYTES).build()?);
    (0..workers).map(pool).collect()
}
