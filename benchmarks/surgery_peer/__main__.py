"""Times every method that the two packages share with `seamline-surgery`, in microseconds, as JSON.

The gradients, and the way they are timed, are those of crates/surgery/benches/combine.rs.
"""

import argparse
import itertools
import json
import statistics
import time
from collections.abc import Callable
from importlib.metadata import version

import torch
from conflictfree.grad_operator import ConFIGOperator, IMTLGOperator, PCGradOperator
from conflictfree.momentum_operator import PseudoMomentumOperator
from torchjd import aggregation

Combine = Callable[[torch.Tensor], torch.Tensor]

SECONDS = 0.1
LEAST_CALLS = 5
# A call that takes longer than this is not repeated.
SLOW_SECONDS = 1.0


def gradients(count: int, length: int) -> torch.Tensor:
    """Noise, plus a common vector whose sign alternates, so that about half the pairs conflict."""
    torch.manual_seed(0)
    common = torch.empty(length).uniform_(-0.5, 0.5)
    rows = torch.empty(count, length).uniform_(-1.0, 1.0)
    rows[0::2] += common
    rows[1::2] -= common
    return rows


def momentum(rows: torch.Tensor) -> Combine:
    """M-ConFIG with one new gradient a call, once it has seen all the others."""
    operator = PseudoMomentumOperator(len(rows))
    for term in range(1, len(rows)):
        operator.calculate_gradient(term, rows[term])
    terms = itertools.cycle(range(len(rows)))
    return lambda rows: operator.calculate_gradient(term := next(terms), rows[term])


def peers(rows: torch.Tensor) -> dict[str, dict[str, Combine]]:
    """Each package's methods with their default settings, under Seamline's names."""
    return {
        "torchjd": {
            "sum": aggregation.Sum(),
            "pcgrad": aggregation.PCGrad(),
            "config": aggregation.ConFIG(),
            "imtl-g": aggregation.IMTLG(),
            "mgda": aggregation.MGDA(),
            "upgrad": aggregation.UPGrad(),
            "dualproj": aggregation.DualProj(),
            "cagrad": aggregation.CAGrad(c=0.5),
            "aligned-mtl": aggregation.AlignedMTL(),
        },
        "conflictfree": {
            "pcgrad": PCGradOperator().calculate_gradient,
            "config": ConFIGOperator().calculate_gradient,
            "imtl-g": IMTLGOperator().calculate_gradient,
            "m-config": momentum(rows),
        },
    }


def microseconds(combine: Combine, rows: torch.Tensor) -> float:
    times: list[float] = []
    total = 0.0
    while total < SECONDS or (len(times) < LEAST_CALLS and total < SLOW_SECONDS):
        start = time.perf_counter()
        combine(rows)
        times.append(time.perf_counter() - start)
        total += times[-1]
    return 1e6 * statistics.median_low(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many gradients")
    parser.add_argument("length", type=int, help="the entries of each")
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    # First calls load code, which is no part of a step.
    small = gradients(arguments.count, 100)
    for methods in peers(small).values():
        for combine in methods.values():
            combine(small)

    rows = gradients(arguments.count, arguments.length)
    times = {
        package: {method: microseconds(combine, rows) for method, combine in methods.items()}
        for package, methods in peers(rows).items()
    }
    packages = ["TorchJD", "conflictfree", "torch"]
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    print(json.dumps({"versions": versions, **times}))


if __name__ == "__main__":
    main()
