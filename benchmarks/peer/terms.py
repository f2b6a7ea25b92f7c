"""The networks and loss terms that the problems share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from peer.boxes import Box, Floats, grid, mesh
from peer.model import Array, Fields, Library, Net, Term
from peer.settings import Settings

BOUNDARY_WEIGHT = INTERFACE_WEIGHT = 20.0
FEKAN_SIZES = {"chebyshev": [5, 13, 13, 10], "rbf": [5, 7, 7, 10]}


def separable(settings: Settings, dimension: int, width: int) -> Net:
    sizes = FEKAN_SIZES.get(settings.basis, [1] + [settings.width or width] * 4)
    return Net(dimension, sizes, separable=True, basis=settings.basis, sine=settings.sine)


def mse(residual: Array) -> Array:
    return (residual**2).mean()


def relative_l2(value: Array, exact: Floats) -> float:
    return float(np.linalg.norm(np.asarray(value) - exact) / np.linalg.norm(exact))


@dataclass
class Grids:
    """Builds terms on grids of `n` points an axis."""

    library: Library
    n: int
    vectors: dict[bytes, Array] = field(default_factory=dict)

    def axes(self, vectors: Sequence[Floats]) -> list[Array]:
        """Equal axes become one array, so that eager code can tell that they are the same."""
        return [self.vectors.setdefault(v.tobytes(), self.library.array(v)) for v in vectors]

    def on(self, box: Box) -> list[Array]:
        return self.axes(grid(box, self.n))

    def laplace(self, q: int, boxes: Sequence[Box]) -> Term:
        grids = [self.on(box) for box in boxes]
        return lambda fields: sum(mse(fields(q, g, 2).laplacian) for g in grids) / len(grids)

    def dirichlet(
        self, q: int, walls: Sequence[Box], value: Callable[[Box, Sequence[Floats]], Floats]
    ) -> Term:
        patches = [(self.on(w), self.library.array(value(w, mesh(grid(w, self.n))))) for w in walls]

        def term(fields: Fields) -> Array:
            total = sum(mse(fields(q, axes, 0).value - target) for axes, target in patches)
            return BOUNDARY_WEIGHT * total / len(patches)

        return term

    def coupling(self, q: int, r: int, shared: Box) -> Term:
        """The value against the interface average, plus first derivatives."""
        axes = self.on(shared)

        def term(fields: Fields) -> Array:
            u, v = fields(q, axes, 1), fields(r, axes, 1)
            value = INTERFACE_WEIGHT * mse((u.value - v.value) / 2)
            return value + sum(mse(a - b) for a, b in zip(u.gradient, v.gradient, strict=True))

        return term
