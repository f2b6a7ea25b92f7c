"""Steady problems in a plane, by high-order finite elements that are graded towards corners."""

from collections.abc import Callable
from typing import Any

import netgen.occ as occ
import ngsolve as ng
import numpy as np

from .table import ROWS, Table, scattered

ng.ngsglobals.msg_level = 0

MOST_ITERATIONS = 200


def polygon(*corners: tuple[float, float], sides: str = "") -> Any:
    """The corners run anticlockwise. `sides` names the side after each, with spaces between."""
    outline = occ.MoveTo(*corners[0])
    for corner, name in zip(
        [*corners[1:], corners[0]], sides.split() or ["wall"] * len(corners), strict=True
    ):
        outline.LineTo(*corner, name)
    return outline.Face()


def elements(shape: Any, size: float, fine: bool, graded: bool = True, **options: Any) -> Any:
    order = 9 if fine else 7
    if graded:
        shape.vertices.hpref = 1
    mesh = ng.Mesh(occ.OCCGeometry(shape, dim=2).GenerateMesh(maxh=size))
    if graded:
        mesh.RefineHP(order + 2, 0.25)
    else:
        mesh.Curve(order)
    return ng.H1(mesh, order=order, **options)


def solve(space: Any, left: Any, right: Any, given: Any = None) -> Any:
    matrix = ng.BilinearForm(left).Assemble().mat
    load = ng.LinearForm(right).Assemble().vec
    solution = ng.GridFunction(space)
    if given is not None:
        solution.Set(given, ng.BND)
    inverse = matrix.Inverse(space.FreeDofs(), inverse="umfpack")
    solution.vec.data += inverse * (load - matrix * solution.vec)
    return solution


def newton(space: Any, energy: Callable[[Any], Any]) -> Any:
    """The stationary point of an energy that Newton's method reaches from zero."""
    form = ng.BilinearForm(space, symmetric=True)
    form += ng.Variation(energy(space.TrialFunction()) * ng.dx(bonus_intorder=4))
    solution = ng.GridFunction(space)
    status, _ = ng.solvers.Newton(
        form, solution, maxit=MOST_ITERATIONS, maxerr=1e-9, inverse="sparsecholesky", printing=False
    )
    if status:
        raise RuntimeError("Newton's method did not converge")
    return solution


def tabulate(header: str, space: Any, fields: list[Any], *bounds: tuple[float, float]) -> Table:
    points = scattered(*bounds, count=4 * ROWS)
    points = points[:, space.mesh(*points)["nr"] >= 0][:, :ROWS].copy()
    return Table(header, points, np.array([field(space.mesh(*points)).ravel() for field in fields]))


def seepage(fine: bool) -> Table:
    shape = polygon(
        (-40, -12),
        (40, -12),
        (40, 0),
        (6, 0),
        (0.25, 0),
        (0.25, -6),
        (-0.25, -6),
        (-0.25, 0),
        (-6, 0),
        (-40, 0),
        sides="wall wall tail wall wall wall wall wall lake wall",
    )
    for centre in [-0.25, 0.25]:
        shape.vertices.Nearest((centre, -6, 0)).maxh = 0.3
    space = elements(shape, 3, fine, dirichlet="lake|tail")
    u, v = space.TnT()
    flow = (4 * ng.grad(u)[0] * ng.grad(v)[0] + ng.grad(u)[1] * ng.grad(v)[1]) * ng.dx
    head = solve(
        space, flow, ng.Parameter(0) * v * ng.dx, space.mesh.BoundaryCF({"lake": 10}, default=0)
    )
    return tabulate("x,y,h", space, [head], (-40, 40), (-12, 0))


def journal_bearing(fine: bool) -> Table:
    """The pressure is odd about the widest gap, so it is zero at both ends of the period."""
    length = 2 * np.pi * 0.025
    shape = polygon((0, 0), (length, 0), (length, 0.025), (0, 0.025))
    space = elements(shape, 0.004, fine, dirichlet="wall")
    u, v = space.TnT()
    gap = 4e-5 * (1 + 0.8 * ng.cos(ng.x / 0.025))
    dx = ng.dx(bonus_intorder=4)
    pressure = solve(
        space, gap**3 * ng.grad(u) * ng.grad(v) * dx, 6 * 0.03 * 7.5 * gap * ng.grad(v)[0] * dx
    )
    return tabulate("x,y,p", space, [pressure], (0, length), (0, 0.025))


def muffler(fine: bool) -> Table:
    shape = polygon(
        (-0.15, 0),
        (0.55, 0),
        (0.55, 0.05),
        (0.4, 0.05),
        (0.4, 0.2),
        (0, 0.2),
        (0, 0.05),
        (-0.15, 0.05),
        sides="wall outlet wall wall wall wall wall inlet",
    )
    space = elements(shape, 0.04, fine, complex=True)
    u, v = space.TnT()
    k = 2 * np.pi * 1200 / 343
    waves = (ng.grad(u) * ng.grad(v) - k**2 * u * v) * ng.dx + 1j * k * u * v * ng.ds(
        "inlet|outlet"
    )
    pressure = solve(space, waves, 2j * k * v * ng.ds("inlet"))
    return tabulate("x,y,a,b", space, [pressure.real, pressure.imag], (-0.15, 0.55), (0, 0.2))


def tokamak(fine: bool) -> Table:
    space = elements(occ.Circle((3, 0), 1).Face(), 0.3, fine, graded=False, dirichlet=".*")
    current = 1.5 * (0.6 * (ng.x / 3) ** 2 + 0.4)
    flux = newton(space, lambda u: (ng.grad(u) * ng.grad(u) / 2 - current * ng.exp(u)) / ng.x)
    return tabulate("r,z,psi", space, [flux], (2, 4), (-1, 1))


def glacier(fine: bool) -> Table:
    shape = polygon((0, 0), (0, -200), (200, -200), (500, 0), sides="free bed bed free")
    space = elements(shape, 35, fine, dirichlet="bed")

    def energy(u: Any) -> Any:
        dissipation = 1.5 * 1e-16 ** (-1 / 3) * (ng.grad(u) * ng.grad(u) / 4 + 1e-6) ** (2 / 3)
        # The divisor brings the energy near 1, which the tolerance of Newton's method assumes.
        return (dissipation - 900 * 9.81 * 0.08 * u) / 1e8

    return tabulate("y,z,u", space, [newton(space, energy)], (0, 500), (-200, 0))


def reactor(fine: bool) -> Table:
    core = polygon((0, 0), (60, 0), (60, 60), (0, 60))
    core.name = "core"
    reflector = polygon(
        (60, 0),
        (90, 0),
        (90, 90),
        (0, 90),
        (0, 60),
        (60, 60),
        sides="wall outer outer wall wall wall",
    )
    scalar = elements(occ.Glue([core, reflector]), 10, fine, dirichlet="outer")
    space = scalar * scalar

    def material(in_core: float, outside: float) -> Any:
        return scalar.mesh.MaterialCF({"core": in_core}, default=outside)

    (fast, slow), (v, w) = space.TnT()
    balance = (
        material(1.5, 2) * ng.grad(fast) * ng.grad(v)
        + (material(0.03, 0.04) * fast - material(0.125, 0) * slow) * v
        + material(0.4, 0.3) * ng.grad(slow) * ng.grad(w)
        + (material(0.085, 0.01) * slow - material(0.02, 0.04) * fast) * w
    )
    fluxes = solve(space, balance * ng.dx, material(1, 0) * v * ng.dx)
    return tabulate("x,y,fast,slow", scalar, list(fluxes.components), (0, 90), (0, 90))


SOLVERS = [seepage, journal_bearing, muffler, tokamak, glacier, reactor]
