"""A formula of a run, evaluated by NumPy's rules of broadcasting."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seamline import _native
from seamline._arrays import broadcast, real_array, wrong_names

# The points that are evaluated at once. It bounds the working memory, and the wait for Ctrl-C.
BLOCK = 1 << 17


class Formula:
    """A formula that has been compiled for one run."""

    def __init__(self, run: _native.Run, text: str) -> None:
        self.native = run.formula(text)
        self.variables = [name for name, _ in [*run.bounds, *run.ranges]]
        self.variable_set = frozenset(self.variables)
        self.shape, is_complex = self.native.layout
        self.dtype = np.complex128 if is_complex else np.float64
        # The real numbers in one value.
        self.width = math.prod(self.shape) * (2 if is_complex else 1)

    def evaluate(self, given: Mapping[str, Any]) -> Any:
        """The values at the points that the variables' arrays broadcast to."""
        if given.keys() != self.variable_set:
            raise wrong_names(self.variables, given)
        point = [given[name] for name in self.variables]
        if all(isinstance(value, float) or type(value) is int for value in point):
            parts = np.array(self.native.at_point(point)[: self.width])
            return parts.view(self.dtype).reshape(self.shape)[()]
        return self.at_points([real_array(given[name], name) for name in self.variables])[()]

    def at_points(self, arrays: list[NDArray[Any]]) -> NDArray[Any]:
        columns = broadcast(self.variables, arrays)
        parts = np.empty((columns[0].size, self.width))
        for start in range(0, len(parts), BLOCK):
            block = slice(start, start + BLOCK)
            points = [column.flat[block].astype(np.float64, copy=False) for column in columns]
            for index, values in enumerate(self.native.at_points(points)[: self.width]):
                parts[block, index] = values
        return parts.view(self.dtype).reshape((*columns[0].shape, *self.shape))
