"""A reference table, and the points at which it is given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROWS = 300


@dataclass(frozen=True)
class Table:
    header: str
    # A row for each coordinate or field, and a column for each point.
    points: Array
    values: Array


def scattered(*bounds: tuple[float, float], count: int = ROWS) -> Array:
    """Random points in a box, with seven digits so that the table states them exactly."""
    generator = np.random.default_rng(1)
    axes = [generator.uniform(low, high, count) for low, high in bounds]
    return np.array([[float(f"{value:.7g}") for value in axis] for axis in axes])
