"""A plate of `ranges/`, solved once by Seamline, against NGSolve's solve of each design.

Usage: python ngsolve_ranges.py SEAMLINE [plate | wide-plate]

The designs are the 32 corners of the ranges, and 32 at random.
"""

import io
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import ngsolve as ng
import numpy as np
from netgen.geom2d import SplineGeometry

#: The order and the largest size of the elements: for a reference, and for a quick solve.
FINE = (7, 0.1)
QUICK = (4, 0.5)
QUERIES = 200_000


def solve(design: Any, order: int, size: float) -> tuple[Any, Any, float]:
    """The mesh, the temperature and its mean, for the values of `a`, `k`, `h`, `q` and `g`."""
    a, k, h, q, g = map(float, design)
    geometry = SplineGeometry()
    geometry.AddRectangle((0, 0), (2, 1), bcs=["wall", "right", "wall", "left"])
    geometry.AddCircle((1, 0.5), a, leftdomain=0, rightdomain=1, bc="hole")
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=size))
    mesh.Curve(order)
    space = ng.H1(mesh, order=order, dirichlet="left")
    u, v = space.TnT()
    conduction = k * ng.grad(u)[0] * ng.grad(v)[0] + ng.grad(u)[1] * ng.grad(v)[1]
    matrix = ng.BilinearForm(conduction * ng.dx + h * u * v * ng.ds("hole")).Assemble().mat
    source = ng.LinearForm(q * v * ng.dx + g * v * ng.ds("right")).Assemble().vec
    field = ng.GridFunction(space)
    field.vec.data = matrix.Inverse(space.FreeDofs(), inverse="sparsecholesky") * source
    return mesh, field, ng.Integrate(field, mesh, order=2 * order) / (2 - np.pi * a * a)


def evaluate(arguments: list[str], header: str, rows: Any) -> tuple[Any, float]:
    """The table that `seamline eval` prints for some rows, and the seconds that it takes."""
    table = io.StringIO()
    np.savetxt(table, rows, delimiter=",", header=header, comments="")
    command = [sys.argv[1], "--threads", "1", "eval", *arguments, "--points", "-"]
    began = time.perf_counter()
    done = subprocess.run(
        command, input=table.getvalue(), capture_output=True, text=True, check=True
    )
    seconds = time.perf_counter() - began
    return np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1, ndmin=2), seconds


def field_errors(run: str, design: Any, rng: np.random.Generator) -> tuple[float, float]:
    """The relative L2 errors of the run and of NGSolve's quick solve, for one design."""
    points = rng.uniform((0, 0), (2, 1), (500, 2))
    x, y = points[np.hypot(points[:, 0] - 1, points[:, 1] - 0.5) > 1.001 * design[0]].T.copy()
    solves = (solve(design, *FINE), solve(design, *QUICK))
    exact, quick = (field(mesh(x, y))[:, 0] for mesh, field, _ in solves)
    rows = np.column_stack([x, y, np.tile(design, (len(x), 1))])
    ours = evaluate([run], "x,y,a,k,h,q,g", rows)[0][:, -1]
    size = np.linalg.norm(exact)
    return float(np.linalg.norm(ours - exact) / size), float(np.linalg.norm(quick - exact) / size)


def slope_error(run: str, design: Any) -> float:
    """The largest relative error of the mean's sensitivities, against central differences."""
    formulas = [word for name in "akhqg" for word in ("--expr", f"diff(mean, {name})")]
    ours = evaluate([run, "--outputs", *formulas], "a,k,h,q,g", [design])[0][0, 7::2]
    steps = 1e-3 * np.diag(design)
    changes = [solve(design + step, *FINE)[2] - solve(design - step, *FINE)[2] for step in steps]
    return float(np.max(np.abs(ours * 2e-3 * design / changes - 1)))


def compare(name: str, run: str) -> None:
    problem = Path(__file__).parent / "ranges" / f"{name}.yaml"
    command = [sys.argv[1], "solve", str(problem), "--out", run, "--json", "--quiet"]
    summary = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    print(f"{summary['verdict']} in {summary['seconds']:.1f} s, from {summary['solves']} solves")

    rng = np.random.default_rng(0)
    ends = np.array(list(summary["ranges"].values()))
    inside = rng.uniform(ends[:, 0], ends[:, 1], (QUERIES, 5))
    designs = np.vstack([list(itertools.product(*ends)), inside[:32]])
    ours, quick = np.max([field_errors(run, design, rng) for design in designs], axis=0)
    print(f"worst error of the field: {ours:.1e}, estimated {summary['estimated_error']['T']:.1e}")
    means = evaluate([run, "--outputs"], "a,k,h,q,g", designs)[0]
    misses = np.abs(means[:, 5] - [solve(design, *FINE)[2] for design in designs])
    print(f"worst error of the mean: {np.max(misses / means[:, 6]):.2f} of its stated error")
    slopes = [slope_error(run, design) for design in inside[:4]]
    print(f"worst error of a sensitivity, in 4 designs: {max(slopes):.1e}")

    query = evaluate([run, "--outputs"], "a,k,h,q,g", inside)[1] / QUERIES
    began = time.perf_counter()
    for design in designs:
        solve(design, *QUICK)
    fresh = (time.perf_counter() - began) / len(designs)
    print(f"NGSolve, to {quick:.1e}: {1e3 * fresh:.1f} ms; a query: {1e6 * query:.1f} microseconds")
    print(f"break-even: {summary['seconds'] / (fresh - query):.0f} queries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare(sys.argv[2] if len(sys.argv) > 2 else "plate", str(Path(folder) / "run"))
