"""Arrays and data frames as CSV, so that the one table reader checks them as it does a file."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seamline._arrays import as_array
from seamline._native import ProblemError

# A map with one of these keys says where a table or a reference is, and is no table itself.
SOURCE_KEYS = ("file", "table", "exact")


def is_table(value: Any) -> bool:
    """Whether this is a data frame, a record array or a map from column names to arrays."""
    if isinstance(value, Mapping):
        has_column = any(_is_column(item) for item in value.values())
        return has_column and not any(key in value for key in SOURCE_KEYS)
    if isinstance(value, np.ndarray):
        return value.dtype.names is not None
    return hasattr(value, "columns")


def to_csv(table: Any, place: str) -> bytes:
    """A header, and a row for each entry of the columns. A lone number fills its column."""
    columns = [
        part for name, values in _columns(table) for part in _real_parts(str(name), values, place)
    ]
    shapes = {name: array.shape for name, array in columns if array.ndim > 0}
    if len(set(shapes.values())) != 1:
        found = ", ".join(f"`{name}` {shape}" for name, shape in shapes.items()) or "none"
        raise ProblemError(
            f"error: {place}: expected columns of one shape, found {found}\n"
            "  = help: `numpy.meshgrid` makes the columns of a grid"
        )
    shape = next(iter(shapes.values()))

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(name for name, _ in columns)
    cells = [_cells(np.broadcast_to(array, shape).ravel()) for _, array in columns]
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue().encode(errors="replace")


def column_names(table: Any) -> list[str]:
    """The names of the columns, in order."""
    return [str(name) for name, _ in _columns(table)]


def _is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _columns(table: Any) -> list[tuple[Any, Any]]:
    """The name and the values of each column, in order."""
    if isinstance(table, np.ndarray):
        return [(name, table[name]) for name in table.dtype.names or ()]
    # In pandas, a coordinate is often the index.
    index_names = getattr(getattr(table, "index", None), "names", ())
    indices = [
        (name, table.index.get_level_values(level))
        for level, name in enumerate(index_names)
        if name is not None and name not in table.columns
    ]
    if hasattr(table, "items"):
        return indices + list(table.items())
    # Arrow's `columns` are the arrays, and Polars' are their names.
    names = table.column_names if hasattr(table, "column_names") else table.columns
    return [(name, table[name]) for name in names]


def _real_parts(name: str, values: Any, place: str) -> list[tuple[str, NDArray[Any]]]:
    """One column, or two for complex numbers."""
    if isinstance(values, Mapping):
        raise ProblemError(
            f"error: {place}: `{name}` is no column\n"
            f'  = help: settings go beside the table: {{"table": columns, "{name}": ...}}'
        )
    try:
        array = as_array(values)
    except (TypeError, ValueError) as error:
        raise ProblemError(f"error: {place}: the column `{name}` is no array: {error}") from None
    if array.dtype.kind == "c":
        is_missing = np.isnan(array)
        imaginary = np.where(is_missing, np.nan, array.imag)
        return [(f"real({name})", array.real), (f"imag({name})", imaginary)]
    return [(name, array)]


def _cells(column: NDArray[Any]) -> list[Any]:
    if column.dtype.kind in "iuf":
        # Floats have a decimal point, without which the row `1,234` could be read as one number.
        return list(column.astype(np.float64).tolist())
    return [_text_cell(value) for value in column]


def _text_cell(value: Any) -> str:
    """A cell of a column such as labels or dates. The reader refuses it only if it is needed."""
    text = "" if value is None else " ".join(str(value).split())
    if text == "<NA>":
        return ""
    # The reader would skip a row that starts as a comment does.
    return f"'{text}" if text.startswith(("# ", "% ")) or text in ("#", "%") else text
