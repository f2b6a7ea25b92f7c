//! A command that `mpirun` or `srun` has started on several ranks.

use std::env;
use std::process::ExitCode;

use seamline_trainer::Ranks;

use crate::failure::Failure;

/// The number of ranks, if a launcher has started this process as one of several.
///
/// It warns if `srun` has started several tasks without MPI. That is not refused, since each may have its own problem.
pub(crate) fn launched_size() -> Option<usize> {
    let number = |name: &str| env::var(name).ok()?.parse().ok();
    let of_slurm = || env::var_os("PMIX_RANK").and_then(|_| number("SLURM_NTASKS"));
    let size = number("OMPI_COMM_WORLD_SIZE").or_else(|| number("PMI_SIZE")).or_else(of_slurm);
    // `SLURM_NTASKS` would not do: a batch script has it too.
    if let (None, Some(tasks @ 2..)) = (size, number("SLURM_STEP_NUM_TASKS")) {
        crate::output::note(format!(
            "warning: `srun` started {tasks} tasks without MPI, so each works alone and needs its own `--out`; \
             to share one run, use `srun --mpi=pmix` and a build with the feature `mpi`"
        ));
    }
    size.filter(|&size| size > 1)
}

/// Runs `command` on every rank. A failure on any rank ends all.
#[cfg(feature = "mpi")]
pub(crate) fn run(size: usize, command: impl FnOnce(&Ranks) -> Result<ExitCode, Failure>) -> ExitCode {
    /// How long another rank leaves the leader to report a failure that they probably share.
    const LEADERS_TURN: std::time::Duration = std::time::Duration::from_secs(3);

    let job = seamline_communicator::Job::join().expect("nothing else starts MPI");
    let ranks = job.ranks();
    let outcome = match ranks.size() {
        found if found == size => command(&ranks),
        found => Err(Failure::Other(format!(
            "{size} ranks were started, but MPI finds {found}; use the launcher of the MPI that seamline was built with"
        ))),
    };
    outcome.unwrap_or_else(|failure| {
        if !ranks.is_leader() {
            std::thread::sleep(LEADERS_TURN);
            crate::output::note(format!("on {ranks:?}:"));
        }
        let status = failure.status();
        failure.report();
        job.abort(status)
    })
}

/// Refuses, since each rank would train a copy of its own.
#[cfg(not(feature = "mpi"))]
pub(crate) fn run(size: usize, _: impl FnOnce(&Ranks) -> Result<ExitCode, Failure>) -> ExitCode {
    Failure::BadInput(format!("started on {size} ranks, but this build has no MPI; build it with the feature `mpi`"))
        .report()
}
