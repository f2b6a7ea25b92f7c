"""Boxes, their faces, and even grids that include their ends."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]
Box: TypeAlias = Sequence[tuple[float, float]]


def face(box: Box, axis: int, side: int) -> Box:
    return [(ends[side], ends[side]) if i == axis else ends for i, ends in enumerate(box)]


def faces(box: Box) -> list[Box]:
    return [face(box, axis, side) for axis in range(len(box)) for side in (0, 1)]


def grid(box: Box, n: int) -> list[Floats]:
    return [np.linspace(low, high, n if high > low else 1) for low, high in box]


def mesh(axes: Sequence[Floats]) -> Sequence[Floats]:
    return np.meshgrid(*axes, indexing="ij")


def scatter(axes: Sequence[Floats]) -> Floats:
    """A grid's points, one a row."""
    return np.stack([coordinate.ravel() for coordinate in mesh(axes)], 1)
