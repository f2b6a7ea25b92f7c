"""Users' numbers as NumPy arrays, with nothing lost on the way."""

import sys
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
