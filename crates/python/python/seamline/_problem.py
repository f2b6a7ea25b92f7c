"""A user's problem, as the reader of problem files takes it."""

import json
import math
import numbers
import os
from collections.abc import Mapping
from typing import Any

from seamline import _native, _tables
from seamline._native import ProblemError

ProblemLike = Mapping[str, Any] | str | os.PathLike[str]
KeyPath = tuple[str | int, ...]

# As in a problem file. The first also ends a dict that holds itself.
MAX_DEPTH = 64
MAX_VALUES = 100_000


def read(problem: ProblemLike) -> _native.Problem:
    """Reads and checks a dict with the file's keys, a path or a built-in's name."""
    if isinstance(problem, str | os.PathLike):
        return _native.Problem.open(problem)
    if not isinstance(problem, Mapping):
        found = type(problem).__name__
        raise TypeError(f"problem: expected a dict, a path or a built-in's name, found {found}")
    converter = _Converter()
    keys = converter.convert(problem, ())
    return _native.Problem.from_keys(json.dumps(keys), converter.tables)


class _Converter:
    """Turns Python's values into JSON's, and sets the tables aside as named files."""

    def __init__(self) -> None:
        self.tables: list[tuple[str, bytes]] = []
        self.count = 0

    def convert(self, value: Any, path: KeyPath) -> Any:
        self.count += 1
        if self.count > MAX_VALUES:
            raise _fault(path[:1], f"a problem has at most {MAX_VALUES} values outside its tables")
        if len(path) > MAX_DEPTH:
            raise _fault(path[:1], f"values are nested more than {MAX_DEPTH} deep")

        if _takes_table(path) and _tables.is_table(value):
            return {"file": self.attach(value, path)}
        if isinstance(value, Mapping):
            return dict(self.convert_entry(key, item, path) for key, item in value.items())
        if isinstance(value, list | tuple | range):
            return [self.convert(item, (*path, index)) for index, item in enumerate(value)]
        if hasattr(value, "tolist") and not isinstance(value, numbers.Real):
            return self.convert(value.tolist(), path)
        return _convert_scalar(value, path)

    def convert_entry(self, key: Any, value: Any, path: KeyPath) -> tuple[str, Any]:
        if not isinstance(key, str):
            raise _fault(path, f"expected a string as a key, found {key!r}")
        if key == "table" and _takes_table(path) and _tables.is_table(value):
            return "file", self.attach(value, path)
        return key, self.convert(value, (*path, key))

    def attach(self, table: Any, path: KeyPath) -> str:
        """Keeps a table, and gives the name by which the problem and its messages know it."""
        # Few people mind a dict's order, and the wrong one would give the inverse function.
        if path[0] == "functions" and path[1] in _tables.column_names(table)[:-1]:
            raise _fault(path, f"the column `{path[1]}` must be the last, after its arguments")
        name = f"<{_dotted(path)}>.csv"
        self.tables.append((name, _tables.to_csv(table, _dotted(path))))
        return name


def _takes_table(path: KeyPath) -> bool:
    match path:
        case ("data",) | ("data", int()) | ("reference",) | ("functions", str()):
            return True
        case _:
            return False


def _convert_scalar(value: Any, path: KeyPath) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise _fault(path, f"expected a finite number, found {value}")
        return float(value)
    raise _fault(
        path,
        f"expected a number, a string, a list or a dict, found {type(value).__name__}\n"
        '  = help: write a formula as a string, such as "sin(pi*x)" or "1 + 2*i"',
    )


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path)) or "the problem"


def _fault(path: KeyPath, message: str) -> ProblemError:
    return ProblemError(f"error: {_dotted(path)}: {message}")
