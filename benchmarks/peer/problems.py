"""The paper's four benchmarks, set up as Seamline's `paper/*` problems are."""

from collections.abc import Sequence

import numpy as np

from peer.boxes import Box, Floats, face, faces, grid, mesh, scatter
from peer.model import Array, Fields, Library, Net, Points, Pooled, Problem, Subdomain, Term
from peer.settings import Settings
from peer.terms import BOUNDARY_WEIGHT, INTERFACE_WEIGHT, Grids, mse, relative_l2, separable


def hot_floor(wall: Box, coordinates: Sequence[Floats]) -> Floats:
    """One where the last coordinate is zero, and zero on the other walls."""
    return np.full_like(coordinates[0], float(wall[-1] == (0, 0)))


def poisson2d(settings: Settings, library: Library) -> Problem:
    """The unit square, cut at x = 0.46."""
    net, grids = separable(settings, 2, 16), Grids(library, settings.grid or 32)
    boxes: list[Box] = [[(0, 0.46), (0, 1)], [(0.46, 1), (0, 1)]]

    def subdomain(q: int, box: Box) -> Subdomain:
        walls = [face(box, 0, q), face(box, 1, 0), face(box, 1, 1)]
        seam = {1 - q: grids.coupling(q, 1 - q, face(box, 0, 1 - q))}
        return Subdomain(net, grids.laplace(q, [box]), grids.dirichlet(q, walls, hot_floor), seam)

    def exact(x: Floats, y: Floats) -> Floats:
        k = np.pi * np.arange(1, 2000, 2)[:, None]
        decay = np.exp(-k * y) * (1 - np.exp(-2 * k * (1 - y))) / (1 - np.exp(-2 * k))
        return np.asarray((4 / k * np.sin(k * x)).T @ decay)

    def error(fields: Fields, q: int) -> float:
        centres = [low + (high - low) * (np.arange(100) + 0.5) / 100 for low, high in boxes[q]]
        return relative_l2(fields(q, grids.axes(centres), 0).value, exact(*centres))

    subdomains = [subdomain(q, box) for q, box in enumerate(boxes)]
    return Problem(subdomains, lambda fields: [error(fields, q) for q in (0, 1)])


TOWER_VALUES = {0.4: 0.09610, 0.6: 0.01527, 0.8: 0.001739}
"""poisson3d's solution by height on a tower's axis. A sine series in y, and finite differences."""


def poisson3d(settings: Settings, library: Library) -> Problem:
    """A hub slab with two towers that reach down into it. Only the towers' axes are scored."""
    net, grids = separable(settings, 3, 16), Grids(library, settings.grid or 64)
    towers: dict[int, Box] = {1: [(0, 0.3), (0, 1), (0.3, 1)], 2: [(0.7, 1), (0, 1), (0.3, 1)]}
    overlaps = {q: [*box[:2], (0.3, 0.5)] for q, box in towers.items()}

    def hub() -> Subdomain:
        halves = [[x, (0, 1), (0, 0.5)] for x in [(0, 0.5), (0.5, 1)]]
        walls = [*faces([(0, 1), (0, 1), (0, 0.5)])[:5], [(0.3, 0.7), (0, 1), (0.5, 0.5)]]
        seams = {q: grids.coupling(0, q, overlap) for q, overlap in overlaps.items()}
        return Subdomain(net, grids.laplace(0, halves), grids.dirichlet(0, walls, hot_floor), seams)

    def tower(q: int, box: Box) -> Subdomain:
        inner = face([*box[:2], (0.5, 1)], 0, 2 - q)
        walls = [face(box, 0, q - 1), inner, face(box, 1, 0), face(box, 1, 1), face(box, 2, 1)]
        seam = {0: grids.coupling(q, 0, overlaps[q])}
        return Subdomain(net, grids.laplace(q, [box]), grids.dirichlet(q, walls, hot_floor), seam)

    def error(fields: Fields, q: int) -> float:
        axis = [np.mean(towers[q][0], keepdims=True), np.array([0.5]), np.array([*TOWER_VALUES])]
        return relative_l2(fields(q, grids.axes(axis), 0).value, np.array([*TOWER_VALUES.values()]))

    subdomains = [hub(), *(tower(q, box) for q, box in towers.items())]
    return Problem(subdomains, lambda fields: [error(fields, q) for q in towers])


def sine_gordon3d(settings: Settings, library: Library) -> Problem:
    """A cube in two halves that overlap."""
    net, grids = separable(settings, 3, 32), Grids(library, settings.grid or 32)
    boxes: list[Box] = [[(-1, 0.1), (-1, 1), (-1, 1)], [(-0.1, 1), (-1, 1), (-1, 1)]]
    a, b, c = np.pi / 2 * np.array([15, 15, 5])

    def exact(x: Floats, y: Floats, z: Floats) -> Floats:
        return np.asarray((1 + 0.3 * x - 0.3 * y) * np.cos(a * x) * np.cos(b * y) * np.cos(c * z))

    def forcing(x: Floats, y: Floats, z: Floats) -> Array:
        tilt = b * np.cos(a * x) * np.sin(b * y) - a * np.sin(a * x) * np.cos(b * y)
        u = exact(x, y, z)
        return library.array((a * a + b * b + c * c) * u - 0.6 * tilt * np.cos(c * z) + np.sin(u))

    def subdomain(q: int, box: Box) -> Subdomain:
        inside, f = grids.on(box), forcing(*mesh(grid(box, grids.n)))

        def residual(fields: Fields) -> Array:
            u = fields(q, inside, 2)
            return mse(library.sin(u.value) - u.laplacian - f)

        walls = [wall for i, wall in enumerate(faces(box)) if i != 1 - q]
        seam = {1 - q: grids.coupling(q, 1 - q, [(-0.1, 0.1), (-1, 1), (-1, 1)])}
        return Subdomain(net, residual, grids.dirichlet(q, walls, lambda _, p: exact(*p)), seam)

    def error(fields: Fields, q: int) -> float:
        probe = grid(boxes[q], 75)
        return relative_l2(fields(q, grids.axes(probe), 0).value, exact(*mesh(probe)))

    subdomains = [subdomain(q, box) for q, box in enumerate(boxes)]
    return Problem(subdomains, lambda fields: [error(fields, q) for q in (0, 1)])


def helmholtz2d(settings: Settings, library: Library) -> Problem:
    """The unit disc: the inscribed square, and a dense network on the rim around it."""
    grids, rng = Grids(library, settings.grid or 128), np.random.default_rng(settings.seed)
    dense = Net(2, [2] + [settings.width or 32] * 4 + [1], separable=False, sine=settings.sine)
    square = dense if settings.square == "pinn" else separable(settings, 2, 32)
    half, k = float(np.sqrt(0.5)), 10 * np.pi
    box = [(-half, half), (-half, half)]

    def exact(x: Floats, y: Floats) -> Floats:
        return np.asarray(np.sin(k * x) * np.sin(k * y))

    def forcing(solution: Floats) -> Array:
        return library.array((1 - 2 * k * k) * solution)

    def scattered(points: Floats) -> tuple[Points, Floats]:
        return library.array(points), exact(*points.T)

    def on_square(axes: list[Floats]) -> tuple[Points, Floats]:
        if square.separable:
            return grids.axes(axes), exact(*mesh(axes))
        return scattered(scatter(axes))

    def sample_rim(n: int) -> tuple[Points, Floats]:
        p = rng.uniform(-1, 1, (8 * n, 2))
        return scattered(p[(np.hypot(*p.T) < 1) & (np.abs(p).max(1) > half)][:n])

    def mismatch(fields: Fields, q: int, points: Points, f: Array) -> Array:
        u = fields(q, points, 2)
        return mse(u.laplacian + u.value - f)

    def residual(q: int, points: Points, solution: Floats) -> Term:
        f = forcing(solution)
        return lambda fields: mismatch(fields, q, points, f)

    def dirichlet(q: int, points: Points, solution: Floats) -> Term:
        target = library.array(solution)
        return lambda fields: BOUNDARY_WEIGHT * mse(fields(q, points, 0).value - target)

    def square_residual() -> Term | Pooled:
        if settings.square == "pinn":
            return residual(0, *scattered(rng.uniform(-half, half, (grids.n**2, 2))))
        if settings.square == "spinn":
            return residual(0, *on_square(grid(box, grids.n)))
        # Sixteen staggered grids, each of every fourth point an axis.
        x, y = grid(box, grids.n // 4 * 4)
        pool = [(x[i::4], y[j::4]) for i in range(4) for j in range(4)]
        return Pooled(
            lambda fields, points, f: mismatch(fields, 0, points, f),
            axes=[library.array(np.stack(vectors)) for vectors in zip(*pool, strict=True)],
            forcing=forcing(np.stack([exact(*mesh(axes)) for axes in pool])),
            batch=4,
        )

    outside, probe = sample_rim(settings.scattered), sample_rim(20000)
    angle = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    circle = scattered(np.stack([np.cos(angle), np.sin(angle)], 1))
    sides = [grid(side, grids.n) for side in faces(box)]
    seam = library.array(np.concatenate([scatter(side) for side in sides]))
    square_seam = [grids.axes(side) for side in sides] if square.separable else [seam]

    def jump(fields: Fields) -> Array:
        u = library.concatenate([fields(0, part, 0).value.ravel() for part in square_seam])
        return INTERFACE_WEIGHT * mse((u - fields(1, seam, 0).value) / 2)

    def errors(fields: Fields) -> list[float]:
        probes = enumerate([on_square(grid(box, 201)), probe])
        return [relative_l2(fields(q, points, 0).value, u) for q, (points, u) in probes]

    corners = on_square(grid(box, 2))
    subdomains = [
        Subdomain(square, square_residual(), dirichlet(0, *corners), {1: jump}),
        Subdomain(dense, residual(1, *outside), dirichlet(1, *circle), {0: jump}),
    ]
    return Problem(subdomains, errors)


PROBLEMS = {
    "helmholtz2d": helmholtz2d,
    "poisson2d": poisson2d,
    "poisson3d": poisson3d,
    "sine-gordon3d": sine_gordon3d,
}
