"""High-order finite elements on the problems of `speed/`, as an expert sets them up in NGSolve.

Prints one JSON object with a curve: for each setting, the CPU seconds of meshing, assembly and
solving on one thread, and the relative L2 error against the problem's table.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netgen.occ as occ
import ngsolve as ng
import numpy as np
from numpy.typing import NDArray

ROUNDS = 3
TABLE_ROWS = 1000

# The polynomial order, and the mesh's size or its layers of refinement towards the corners.
Setting = tuple[int, float]


def mesh(shape: Any, size: float, layers: int = 0, dimension: int = 2) -> Any:
    result = ng.Mesh(occ.OCCGeometry(shape, dim=dimension).GenerateMesh(maxh=size))
    if layers:
        result.RefineHP(layers, 0.2)
    return result


def linear(space: Any, left: Any, right: Any, given: Any = None) -> Any:
    matrix = ng.BilinearForm(left, symmetric=True).Assemble().mat
    load = ng.LinearForm(right).Assemble().vec
    solution = ng.GridFunction(space)
    if given is not None:
        solution.Set(given, ng.BND)
    solution.vec.data += matrix.Inverse(space.FreeDofs(), inverse="sparsecholesky") * (
        load - matrix * solution.vec
    )
    return solution


def four_holes(order: int, size: float) -> Any:
    shape = occ.MoveTo(-0.5, -0.5).Rectangle(1, 1).Face()
    shape.edges.name = "frame"
    for centre in [(a, b) for a in (-0.3, 0.3) for b in (-0.3, 0.3)]:
        shape -= occ.Circle(centre, 0.1).Face()
    grid = mesh(shape, size)
    grid.Curve(order)
    space = ng.H1(grid, order=order, dirichlet=".*")
    u, v = space.TnT()
    return linear(
        space,
        ng.grad(u) * ng.grad(v) * ng.dx,
        ng.Parameter(0) * v * ng.dx,
        grid.BoundaryCF({"frame": 1}, default=0),
    )


def l_shape(order: int, layers: int) -> Any:
    shape = (
        occ.MoveTo(0, 0)
        .LineTo(0, 1)
        .LineTo(-1, 1)
        .LineTo(-1, -1)
        .LineTo(1, -1)
        .LineTo(1, 0)
        .Close()
        .Face()
    )
    shape.vertices.hpref = 1
    space = ng.H1(mesh(shape, 0.5, layers), order=order, dirichlet=".*")
    u, v = space.TnT()
    return linear(space, ng.grad(u) * ng.grad(v) * ng.dx, v * ng.dx)


def cavity(order: int, layers: int) -> Any:
    shape = occ.Rectangle(1, 1).Face()
    shape.edges.Max(occ.Y).name = "lid"
    shape.vertices.hpref = 1
    grid = mesh(shape, 0.2, layers)
    space = ng.VectorH1(grid, order=order, dirichlet=".*") * ng.H1(grid, order=order - 1)
    (u, p), (v, q) = space.TnT()
    viscous = 0.01 * ng.InnerProduct(ng.grad(u), ng.grad(v))
    form = ng.BilinearForm(
        (viscous + (ng.grad(u) * u) * v - ng.div(v) * p - ng.div(u) * q - 1e-12 * p * q) * ng.dx
    )
    solution = ng.GridFunction(space)
    solution.components[0].Set(
        grid.BoundaryCF({"lid": (4 * ng.x * (1 - ng.x), 0)}, default=(0, 0)), ng.BND
    )
    ng.solvers.Newton(form, solution, printing=False, maxerr=1e-6, inverse="umfpack")
    return solution.components[0]


def cantilever(order: int, layers: int) -> Any:
    shape = occ.MoveTo(0, -0.05).Rectangle(1, 0.1).Face()
    shape.edges.Min(occ.X).name = "root"
    shape.edges.Max(occ.X).name = "tip"
    shape.vertices.hpref = 1
    space = ng.VectorH1(mesh(shape, 0.1, layers), order=order, dirichlet="root")
    u, v = space.TnT()
    strain = ng.Sym(ng.grad(u))
    stress = 210e9 / 0.91 * (0.7 * strain + 0.3 * ng.Trace(strain) * ng.Id(2))
    return linear(
        space,
        ng.InnerProduct(stress, ng.grad(v)) * ng.dx,
        -1.5e5 * (1 - (ng.y / 0.05) ** 2) * v[1] * ng.ds("tip"),
    )


def heat_sink(order: int, size: float) -> Any:
    shape = occ.Box((0, 0, 0), (0.04, 0.04, 0.004))
    for x in 0.0035 + 0.008 * np.arange(5):
        shape += occ.Box((x, 0, 0.004), (x + 0.001, 0.04, 0.034))
    shape.faces.name = "air"
    shape.faces.Min(occ.Z).name = "base"
    space = ng.H1(mesh(shape, size, dimension=3), order=order)
    u, v = space.TnT()
    return linear(
        space,
        200 * ng.grad(u) * ng.grad(v) * ng.dx + 25 * u * v * ng.ds("air"),
        12500 * v * ng.ds("base"),
    )


@dataclass(frozen=True)
class Problem:
    solve: Callable[..., Any]
    ladder: list[Setting]
    # The setting, the header and the bounds of the points of the reference table.
    finest: Setting
    header: str
    bounds: list[tuple[float, float]]


PROBLEMS = {
    "four-holes": Problem(
        four_holes, [(order, 0.2) for order in range(2, 11)], (12, 0.07), "x,y,u", [(-0.5, 0.5)] * 2
    ),
    "l-shape": Problem(
        l_shape,
        [(2, 1), (3, 2), (4, 3), (6, 5), (8, 7), (9, 7), (10, 8), (11, 9)],
        (14, 12),
        "x,y,u",
        [(-1, 1)] * 2,
    ),
    "cavity": Problem(
        cavity,
        [(2, 1), (3, 1), (4, 2), (5, 2), (6, 3), (7, 3), (8, 4)],
        (11, 6),
        "x,y,u,v",
        [(0, 1)] * 2,
    ),
    "cantilever": Problem(
        cantilever,
        [(2, 0), (2, 1), (3, 2), (4, 3), (5, 4), (6, 5)],
        (10, 9),
        "x,y,u,v",
        [(0, 1), (-0.05, 0.05)],
    ),
    "heat-sink": Problem(
        heat_sink,
        [(1, 0.02), (2, 0.02), (3, 0.02), (3, 0.01), (4, 0.01)],
        (5, 0.004),
        "x,y,z,T",
        [(0, 0.04), (0, 0.04), (0, 0.034)],
    ),
}


def values(solution: Any, points: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(solution(solution.space.mesh(*points.T)))


def write_table(problem: Problem, table: Path) -> None:
    solution = problem.solve(*problem.finest)
    low, high = np.transpose(problem.bounds)
    points = np.random.default_rng(1).uniform(low, high, (5 * TABLE_ROWS, len(low))).round(7)
    points = points[solution.space.mesh(*points.T)["nr"] >= 0][:TABLE_ROWS]
    rows = np.c_[points, values(solution, points)]
    np.savetxt(table, rows, "%.12g", ",", header=problem.header, comments="")


def seconds_and_error(problem: Problem, setting: Setting, table: Path) -> tuple[float, float]:
    points, expected = np.hsplit(
        np.loadtxt(table, delimiter=",", skiprows=1), [len(problem.bounds)]
    )
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        solution = problem.solve(*setting)
        times.append(time.process_time() - start)
    error = np.linalg.norm(values(solution, points) - expected) / np.linalg.norm(expected)
    return statistics.median(times), float(error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a problem file of speed/")
    parser.add_argument("--write", action="store_true", help="compute its table again first")
    arguments = parser.parse_args()
    if arguments.file.stem not in PROBLEMS:
        parser.error(f"expected the file of one of {', '.join(PROBLEMS)}")
    problem = PROBLEMS[arguments.file.stem]
    table = arguments.file.with_suffix(".csv")
    ng.ngsglobals.msg_level = 0
    if arguments.write:
        write_table(problem, table)
    curve = [seconds_and_error(problem, setting, table) for setting in problem.ladder]
    print(json.dumps({"library": f"NGSolve {ng.__version__}", "curve": curve}))


if __name__ == "__main__":
    main()
