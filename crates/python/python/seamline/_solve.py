"""The three ways to get a run: solve a problem, resume a folder or open one."""

import operator
import os
import warnings

from seamline import _native, _problem, _progress
from seamline._problem import ProblemLike
from seamline._progress import Progress
from seamline._run import Run, UntrustedWarning

# As for the command's `--threads`.
MAX_THREADS = 1024


class ProblemWarning(UserWarning):
    """A problem is valid, but is probably not the one that was meant."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solve. `run` holds the best solution so far."""

    run: Run


def solve(
    problem: ProblemLike,
    tolerance: float | None = None,
    seed: int = 12,
    time_limit: float | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    start: Run | None = None,
    threads: int | None = None,
    progress: Progress = True,
) -> Run:
    """Solves a problem and measures the error. Python's other threads go on meanwhile.

    Args:
        problem: A dict with the keys of a problem file, a file's path or a built-in's name.
        tolerance: The relative L2 error to reach in every field. With none here or in the
            problem, the solver aims at 1e-6, and `converged` means an error within 1%.
        seed: Decides the initial parameters and the points of trained networks.
        time_limit: Ends solving after so many seconds.
        out: A folder for the run, its checkpoints and its report. Without it, nothing is written.
        force: Replaces a run that is already in `out`.
        start: An earlier run of a similar problem, whose fields and unknowns are the first guess.
        threads: The number of worker threads; by default one a core.
        progress: Whether to show progress, or a function that is given each line of it.

    Raises:
        ProblemError: The problem is faulty. The message is the command line's.
        Interrupted: After Ctrl-C. It is a `KeyboardInterrupt` that holds the run so far.

    Warns:
        UntrustedWarning: The verdict is `untrusted`.
    """
    if start is not None and not isinstance(start, Run):
        raise TypeError(f"start: expected a Run, found {type(start).__name__}")
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"seed: expected a number from 0 to 2**64 - 1, found {seed}")
    checked = _problem.read(problem)
    for warning in checked.warnings:
        warnings.warn(warning, ProblemWarning, stacklevel=2)
    with _progress.display(progress) as display:
        outcome = _native.solve(
            checked,
            tolerance=tolerance,
            seed=seed,
            time_limit=time_limit,
            out=out,
            force=force,
            start=None if start is None else start._native,
            threads=_thread_count(threads),
            display=display,
        )
    return _conclude(*outcome)


def resume(
    path: str | os.PathLike[str],
    time_limit: float | None = None,
    *,
    threads: int | None = None,
    progress: Progress = True,
) -> Run:
    """Goes on with a folder's run that was interrupted or out of time. It opens a finished one.

    `time_limit` counts from now. The rest is as for `solve`.
    """
    with _progress.display(progress) as display:
        outcome = _native.resume(path, time_limit, _thread_count(threads), display)
    return _conclude(*outcome)


def open(path: str | os.PathLike[str]) -> Run:
    """Reads a run folder that `Run.save`, `solve` or the command line wrote."""
    return _conclude(_native.Run.open(path), None)


def _thread_count(threads: int | None) -> int:
    """The number as the native module takes it, where 0 stands for one a core."""
    if threads is None:
        return 0
    if not 1 <= operator.index(threads) <= MAX_THREADS:
        raise ValueError(f"threads: expected a number from 1 to {MAX_THREADS}, found {threads}")
    return threads


def _conclude(native: _native.Run, exception: BaseException | None) -> Run:
    """Raises whatever stopped a solve early, and warns of a run that cannot be trusted."""
    run = Run(native)
    if isinstance(exception, KeyboardInterrupt):
        interrupted = Interrupted(
            "this exception's `run` is the best solution so far; at a prompt, `sys.last_value.run`"
        )
        interrupted.run = run
        raise interrupted
    if exception is not None:
        raise exception
    if run.verdict != "converged":
        reasons = "".join(f"\n  {doubt}" for doubt in run.doubts)
        message = f"the run of `{run.name}` is untrusted, so its values may be wrong{reasons}"
        warnings.warn(message, UntrustedWarning, stacklevel=3)
    return run
