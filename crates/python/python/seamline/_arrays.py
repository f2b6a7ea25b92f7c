"""Users' numbers as NumPy arrays, with nothing lost on the way."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(values: Any) -> NDArray[Any]:
    """An array, with NaN for any masked entry. `numpy.asarray` would give what the mask hides."""
    # Importing `numpy.ma` takes a while, and there is no masked array until someone has.
    if "numpy.ma" in sys.modules and isinstance(values, np.ma.MaskedArray) and values.mask.any():
        return np.where(values.mask, np.nan, values.data)
    return np.asarray(values)


def real_array(values: Any, name: str) -> NDArray[Any]:
    """An array of integers or floats. A cast would parse text and drop imaginary parts."""
    array = as_array(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name}: expected real numbers, found the dtype {array.dtype}")
    return array


def broadcast(names: Iterable[str], arrays: Sequence[NDArray[Any]]) -> Sequence[NDArray[Any]]:
    """Named arrays in one shape."""
    try:
        return np.broadcast_arrays(*arrays)
    except ValueError:
        named = zip(names, arrays, strict=True)
        shapes = ", ".join(f"{name} {array.shape}" for name, array in named)
        raise ValueError(f"these shapes do not broadcast: {shapes}") from None


def wrong_names(expected: Iterable[str], found: Iterable[str]) -> TypeError:
    """The error for keywords that are not the expected ones."""
    given = ", ".join(found) or "none"
    return TypeError(f"expected a value for each of {', '.join(expected)}; found {given}")
