"""Trains one problem, and prints its time a step and its errors as JSON."""

import json
from statistics import median
from time import perf_counter

from peer.problems import PROBLEMS
from peer.settings import CHUNKS, parse


def main() -> None:
    settings = parse()
    # Each library has its own environment, so only the chosen one is imported.
    if settings.library == "jax":
        from peer.jax_training import library, prepare
    else:
        from peer.torch_training import library, prepare

    chosen = library(settings)
    problem = PROBLEMS[settings.problem](settings, chosen)
    training = prepare(problem, settings)

    seconds = []
    for chunk in range(CHUNKS):
        started = perf_counter()
        training.advance(chunk)
        seconds.append(perf_counter() - started)
    typical = median(seconds[1:])

    report = {
        "problem": settings.problem,
        "library": chosen.name,
        "steps": settings.steps,
        "parameters": training.parameters,
        "ms_per_step": 1e3 * typical * CHUNKS / settings.steps,
        "warm_up_seconds": round(seconds[0] - typical, 1),
    }
    if not settings.timing_only:
        report["relative_l2"] = problem.errors(training.fields())
    print(json.dumps(report))


if __name__ == "__main__":
    main()
