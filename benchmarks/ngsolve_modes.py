"""The eigenvalues of the problems in `modes/`, by NGSolve, beside those of Seamline.

Usage: python ngsolve_modes.py SEAMLINE [l-drum] [cantilever-3d]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ngsolve as ng
import numpy as np
from netgen.geom2d import SplineGeometry
from ngsolve.meshes import MakeStructured3DMesh
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import LinearOperator, eigsh

#: The relative difference up to which two eigenvalues agree.
AGREEMENT = 1e-4


def lowest(space: Any, stiffness: Any, mass: Any, count: int) -> Any:
    """The lowest eigenvalues of two forms, by ARPACK about zero."""
    matrices = [ng.BilinearForm(form).Assemble().mat for form in (stiffness, mass)]
    free = np.array([bool(is_free) for is_free in space.FreeDofs()])
    inverse = matrices[0].Inverse(space.FreeDofs(), inverse="sparsecholesky")
    source = matrices[0].CreateColVector()
    solution = source.CreateVector()

    def solve(values: Any) -> Any:
        source.FV().NumPy()[:] = 0
        source.FV().NumPy()[free] = values
        solution.data = inverse * source
        return solution.FV().NumPy()[free].copy()

    a, b = (csr_matrix(matrix.CSR())[free][:, free] for matrix in matrices)
    values = eigsh(
        a,
        count + 3,
        b,
        sigma=0,
        OPinv=LinearOperator(a.shape, solve),
        return_eigenvectors=False,
        tol=1e-11,
    )
    return np.sort(values)[:count]


def l_drum() -> Any:
    """Order 9, on a mesh that is graded towards the re-entrant corner."""
    geometry = SplineGeometry()
    corners = [(0, 0), (1, 0), (1, 1), (-1, 1), (-1, -1), (0, -1)]
    points = [geometry.AppendPoint(*corner, hpref=corner == (0, 0)) for corner in corners]
    for start, end in zip(points, points[1:] + points[:1], strict=True):
        geometry.Append(["line", start, end], bc="rim")
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=0.3))
    mesh.RefineHP(9, 0.2)
    space = ng.H1(mesh, order=9, dirichlet="rim")
    u, v = space.TnT()
    return lowest(space, ng.grad(u) * ng.grad(v) * ng.dx, u * v * ng.dx, 50)


def cantilever_3d() -> Any:
    """Order 4, on bricks that are graded towards the edges of the clamped face."""
    along = [0, 0.001, 0.008, 0.05, 0.25, 1, 2.5, 5, 7.5, 10]
    across = [0, 0.005, 0.08, 0.5, 0.92, 0.995, 1]

    def graded(share: float, planes: list[float]) -> float:
        return float(np.interp(share * (len(planes) - 1), range(len(planes)), planes))

    def mapping(x: float, y: float, z: float) -> tuple[float, float, float]:
        return graded(x, along), graded(y, across), graded(z, across)

    bricks = len(across) - 1
    mesh = MakeStructured3DMesh(
        hexes=True, nx=len(along) - 1, ny=bricks, nz=bricks, mapping=mapping
    )
    space = ng.VectorH1(mesh, order=4, dirichlet="back")
    u, v = space.TnT()
    shear, lame = 1 / 2.6, 0.3 / 1.3 / 0.4
    energy = 2 * shear * ng.InnerProduct(ng.Sym(ng.Grad(u)), ng.Sym(ng.Grad(v))) + lame * ng.div(
        u
    ) * ng.div(v)
    return lowest(space, energy * ng.dx, u * v * ng.dx, 6)


PROBLEMS: dict[str, Callable[[], Any]] = {"l-drum": l_drum, "cantilever-3d": cantilever_3d}


def agrees(seamline: str, name: str) -> bool:
    """Solves one problem both ways, and prints the largest relative difference."""
    problem = Path(__file__).parent / "modes" / f"{name}.yaml"
    with tempfile.TemporaryDirectory() as folder:
        command = [seamline, "solve", str(problem), "--out", folder, "--json", "--quiet"]
        summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    difference = float(np.max(np.abs(summary["eigenvalues"] / PROBLEMS[name]() - 1)))
    outcome = f"{summary['verdict']} in {summary['seconds']:.0f} s"
    print(f"{name}: {outcome}, and within {difference:.1e} of NGSolve")
    return bool(summary["verdict"] == "converged" and difference <= AGREEMENT)


if __name__ == "__main__":
    outcomes = [agrees(sys.argv[1], name) for name in sys.argv[2:] or PROBLEMS]
    sys.exit(not all(outcomes))
