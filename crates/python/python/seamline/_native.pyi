"""The Rust crates, as `crates/python/src` offers them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

__all__ = [
    "VERSION",
    "Formula",
    "Problem",
    "ProblemError",
    "Run",
    "Surgeon",
    "command",
    "optimize",
    "outputs",
    "resume",
    "solve",
    "ssbroyden",
    "surgery_methods",
]

_Path: TypeAlias = str | os.PathLike[str]
_Vector: TypeAlias = NDArray[np.float64]
_Display: TypeAlias = bool | Callable[[str], object]
_Outcome: TypeAlias = tuple[Run, BaseException | None]

VERSION: str

class ProblemError(ValueError): ...

@final
class Problem:
    @staticmethod
    def open(path: _Path) -> Problem: ...
    @staticmethod
    def from_keys(json: str, tables: Sequence[tuple[str, bytes]]) -> Problem: ...
    @property
    def warnings(self) -> list[str]: ...

@final
class Formula:
    @property
    def layout(self) -> tuple[list[int], bool]: ...
    def at_point(self, point: Sequence[float]) -> list[float]: ...
    def at_points(self, columns: Sequence[_Vector]) -> list[_Vector]: ...

@final
class Run:
    @staticmethod
    def open(path: _Path) -> Run: ...
    @property
    def name(self) -> str: ...
    @property
    def fields(self) -> list[str]: ...
    @property
    def time(self) -> str | None: ...
    @property
    def bounds(self) -> list[tuple[str, tuple[float, float]]]: ...
    @property
    def ranges(self) -> list[tuple[str, tuple[float, float, float]]]: ...
    def at(self, values: Sequence[float]) -> Run: ...
    def mode(self, number: int) -> Run: ...
    def summary_json(self) -> str: ...
    def summary_text(self) -> str: ...
    def history_csv(self) -> str: ...
    def fields_svg(self) -> str: ...
    def formula(self, text: str) -> Formula: ...
    def integral(
        self, formula: str, over: str | None, subdomain: str | None, time: float | None
    ) -> tuple[float, float, float]: ...
    def save(self, path: _Path, force: bool, with_report: bool) -> None: ...
    def report(self, path: _Path, force: bool) -> None: ...
    def export(
        self,
        path: _Path,
        formulas: Sequence[str],
        cells: int | None,
        times: Sequence[float],
        force: bool,
    ) -> Path: ...

@final
class Surgeon:
    def __new__(cls, method: str, seed: int, preferences: Sequence[float] | None) -> Self: ...
    def combine(self, gradients: object) -> NDArray[Any] | None: ...
    def check_count(self, count: int) -> None: ...
    def weigh(self, products: NDArray[np.float64], bits: int) -> list[float]: ...
    @property
    def reads_dot_products(self) -> bool: ...
    @property
    def weights(self) -> list[float]: ...
    @property
    def state(self) -> list[int]: ...
    def restore(self, state: Sequence[int]) -> None: ...

def command(arguments: Sequence[str], library: _Path) -> int: ...
def solve(
    problem: Problem,
    tolerance: float | None,
    seed: int,
    time_limit: float | None,
    out: _Path | None,
    force: bool,
    start: Run | None,
    threads: int,
    display: _Display,
) -> _Outcome: ...
def resume(path: _Path, time_limit: float | None, threads: int, display: _Display) -> _Outcome: ...
def outputs(run: Run, formula: str, rows: NDArray[np.float64]) -> _Vector: ...
def optimize(
    run: Run,
    objective: str,
    maximizes: bool,
    subject_to: Sequence[str],
    at: Sequence[tuple[str, float]],
    tolerance: float | None,
    display: _Display,
) -> tuple[dict[str, Any], BaseException | None]: ...
def ssbroyden(
    objective: Callable[[_Vector], tuple[float, _Vector]],
    start: _Vector,
    gradient_tolerance: float,
    max_iterations: int,
    should_stop: Callable[[_Vector, float], bool],
) -> dict[str, Any]: ...
def surgery_methods() -> list[str]: ...
