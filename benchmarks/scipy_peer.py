"""The time of an iteration of SciPy's BFGS or L-BFGS-B without its objective, as JSON.

The arguments, the objective and the repeats are those of crates/quasi_newton/benches/iteration.rs.
"""

import json
import sys
from statistics import median
from time import perf_counter

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, rosen, rosen_der

Vector = NDArray[np.float64]


def run(n: int, memory: int, skipped: int, timed: int) -> float:
    """The mean seconds of a timed iteration in one run."""
    in_objective = 0.0
    ends: list[float] = []

    def objective(x: Vector) -> tuple[float, Vector]:
        nonlocal in_objective
        started = perf_counter()
        both = rosen(x), rosen_der(x)
        in_objective += perf_counter() - started
        return both

    # With an argument of this name, SciPy does not copy the point for the callback.
    def note_end(intermediate_result: object) -> None:
        ends.append(perf_counter() - in_objective)

    options = {"maxiter": skipped + timed, "gtol": 0.0}
    if memory:
        options |= {"maxcor": memory, "ftol": 0.0}
    method = "L-BFGS-B" if memory else "BFGS"
    start = np.resize([-1.2, 1.0], n)
    result = minimize(objective, start, method=method, jac=True, callback=note_end, options=options)
    if len(ends) != skipped + timed:
        sys.exit(f"{method} stopped after {len(ends)} iterations: {result.message}")
    return (ends[-1] - ends[skipped - 1]) / timed


def main() -> None:
    n, memory, skipped, timed = map(int, sys.argv[1:])
    began, times = perf_counter(), []
    while perf_counter() - began < 0.3:
        times.append(run(n, memory, skipped, timed))
    print(json.dumps({"seconds": median(times)}))


if __name__ == "__main__":
    main()
