"""Solves each problem at two resolutions, and writes the finer table if the two agree."""

import argparse
import re
import sys
import tomllib
from pathlib import Path

import numpy as np

from . import evolution, ordinary, plane

FOLDER = Path(__file__).resolve().parents[1] / "outside"
# The two resolutions must agree this many times better than the problem's target.
MARGIN = 30

SOLVERS = {
    solver.__name__.replace("_", "-"): solver
    for solver in [*ordinary.SOLVERS, *evolution.SOLVERS, *plane.SOLVERS]
}


def write_table(name: str) -> bool:
    lines = re.findall(r"(?m)^#= (.*)", (FOLDER / f"{name}.yaml").read_text())
    target = tomllib.loads("\n".join(lines))["error"]
    coarse = SOLVERS[name](False)
    fine = SOLVERS[name](True)
    differences = np.linalg.norm(coarse.values - fine.values, axis=1)
    change = float(np.max(differences / np.linalg.norm(fine.values, axis=1)))
    print(f"{name:16} target {target:.0e}, the resolutions differ by {change:.1e}", flush=True)
    if not change <= target / MARGIN:
        return False
    rows = np.vstack([fine.points, fine.values]).T
    np.savetxt(FOLDER / f"{name}.csv", rows, "%.10g", ",", header=fine.header, comments="")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SOLVERS, metavar="NAME")
    unsettled = [name for name in parser.parse_args().only or SOLVERS if not write_table(name)]
    if unsettled:
        sys.exit(f"not written, since the resolutions differ too much: {', '.join(unsettled)}")


main()
