"""Times the Python package against the command line and TorchJD, and prints Markdown tables.

`cargo xtask bench-python` runs it. The one argument, if any, is the `seamline` program.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import seamline
import torch

from surgery_peer.__main__ import gradients, microseconds, peers

COMMAND = sys.argv[1:] or [sys.executable, "-m", "seamline"]
PROBLEM = "burgers"
ROUNDS = 5
POINTS = 1_000_000
COUNTS = (2, 4, 16)
EXPONENTS = (3, 5, 7)


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def command(*arguments: str | Path) -> bytes:
    return subprocess.run([*COMMAND, *arguments], check=True, capture_output=True).stdout


def import_seconds() -> float:
    script = (
        "import numpy, time; start = time.perf_counter(); import seamline; "
        "print(time.perf_counter() - start)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(ROUNDS)]
    return statistics.median(map(float, runs))


def solve_seconds(folder: Path) -> list[float]:
    """The summary's seconds in Python and in the command, and then the whole time of each."""
    rounds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        ours = seamline.solve(PROBLEM, out=folder, force=True, progress=False).summary
        between = time.perf_counter()
        theirs = json.loads(command("solve", PROBLEM, "--json", "--force", "--out", folder))
        end = time.perf_counter()
        rounds.append([ours["seconds"], theirs["seconds"], between - start, end - between])
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def run_rows(scratch: Path) -> Iterator[list[str]]:
    yield ["`import seamline`, after NumPy", f"{1e3 * import_seconds():.1f} ms", ""]
    folder = scratch / "run"
    times = [f"{value:.3f} s" for value in solve_seconds(folder)]
    yield [f"Solving `{PROBLEM}`, by the summary's `seconds`", *times[:2]]
    yield ["The whole call, with scoring, the run folder and the report", *times[2:]]

    run = seamline.open(folder)
    calls = 1000
    batches = timeit.repeat(lambda: run.eval("u", x=0.3, t=0.5), number=calls, repeat=ROUNDS)
    yield ["`eval` at one point", f"{1e6 * statistics.median(batches) / calls:.1f} µs", ""]

    rng = np.random.default_rng(0)
    points = {name: rng.uniform(low, high, POINTS) for name, (low, high) in run.bounds.items()}
    path = scratch / "points.csv"
    np.savetxt(path, np.column_stack(list(points.values())), "%.6f", ",", header=",".join(points))
    ours = min(seconds(lambda: run.eval("u", **points)) for _ in range(2))
    theirs = min(seconds(lambda: command("eval", folder, "--points", path)) for _ in range(2))
    yield ["`eval` at a million points", f"{ours:.3f} s", f"{theirs:.3f} s"]


def surgery_rows(count: int, exponent: int) -> tuple[list[str], list[str]]:
    """TorchJD's time over ours, and ours over the memory bound, for each method."""
    rows = gradients(count, 10**exponent)
    aggregators = peers(rows[:, :1])["torchjd"]
    # TorchJD has no Norm-PCGrad, and its PCGrad does less.
    aggregators["norm-pcgrad"] = aggregators["pcgrad"]
    read = microseconds(torch.sum, rows)
    write = microseconds(lambda rows: torch.ones(rows.shape[1]), rows)

    ratios = [f"`{count}x1e{exponent}`"]
    shares = ratios.copy()
    for method in seamline.surgery.METHODS:
        ours = microseconds(partial(seamline.surgery.combine, method=method), rows)
        # A first call loads code, which is no part of a step.
        aggregators[method](gradients(count, 100))
        passes = 1 if method == "sum" else 2
        ratios.append(f"{microseconds(aggregators[method], rows) / ours:.1f}")
        shares.append(f"{ours / (passes * read + write):.1f}")
    return ratios, shares


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print(table(["", "Python", "The command"], run_rows(Path(scratch))))

    rows = [surgery_rows(count, exponent) for exponent in EXPONENTS for count in COUNTS]
    header = ["Shape", *seamline.surgery.METHODS]
    print("\nTorchJD's time over that of `surgery.combine`:\n")
    print(table(header, [ratios for ratios, _ in rows]))
    print("\nOur time over PyTorch's to read the gradients (twice, but for `sum`) and write:\n")
    print(table(header, [shares for _, shares in rows]))
    print(f"\nTorchJD {version('torchjd')} and torch {version('torch')}.", end="")


if __name__ == "__main__":
    main()
