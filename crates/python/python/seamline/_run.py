"""A problem with its solution."""

import csv
import io
import json
import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seamline import _native, _progress
from seamline._arrays import broadcast, real_array, wrong_names
from seamline._formula import Formula
from seamline._numbers import Integral, Output
from seamline._progress import Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The most compiled formulas that a run keeps.
KEPT_FORMULAS = 64


class UntrustedWarning(UserWarning):
    """A run, or an integral of one, may be wrong."""


@dataclass(frozen=True)
class Optimum:
    """The best values of a run's ranges, which `Run.optimize` has checked by a fresh solve."""

    values: dict[str, float]
    """The value of each range."""
    objective: float
    """The objective there, by the fresh solve."""
    error: float | None
    """A bound on the absolute error of that, or `None` if it is not known."""
    interpolated: float
    """The objective there, by the run with ranges."""
    run: "Run"
    """The fresh solve."""
    doubts: list[str]
    """Why the optimum is untrusted."""
    notes: list[str]
    """How to read it."""

    @property
    def verdict(self) -> str:
        """`confirmed`, or `untrusted` if there is a doubt."""
        return "untrusted" if self.doubts else "confirmed"


class Run:
    """A problem with its solution. `seamline.solve` and `seamline.open` make one."""

    def __init__(self, native: _native.Run) -> None:
        self._native = native
        self._formulas: dict[str, Formula] = {}
        # The run and the values that `at` made this one from, if it did.
        self._origin: tuple[Run, dict[str, float]] | None = None

    @property
    def name(self) -> str:
        """The problem's name."""
        return self._native.name

    @property
    def fields(self) -> list[str]:
        """The names of the fields' real components, such as `T`, `u.x` and `real(psi)`."""
        return self._native.fields

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest value of each coordinate, and then of any time."""
        return dict(self._native.bounds)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest value of each of the problem's `ranges`."""
        return {name: (least, greatest) for name, (least, _, greatest) in self._native.ranges}

    @property
    def summary(self) -> dict[str, Any]:
        """All that `seamline solve --json` prints."""
        return dict(json.loads(self._native.summary_json()))

    @property
    def verdict(self) -> str:
        """`converged`, or `untrusted` if the error is too large or there is a doubt."""
        return str(self.summary["verdict"])

    @property
    def doubts(self) -> list[str]:
        """Why the run is untrusted, and what to try."""
        return list(self.summary["doubts"])

    @property
    def estimated_error(self) -> dict[str, float | None]:
        """The estimated relative L2 error of each field, or `None` where none can be made."""
        return dict(self.summary["estimated_error"])

    @property
    def outputs(self) -> dict[str, Output]:
        """Each of the problem's `outputs`, with its `value` and its `error`.

        With ranges it is empty, since they depend on the values. See `at` and `output`.
        """
        return {name: Output(output) for name, output in self.summary["outputs"].items()}

    @property
    def unknowns(self) -> dict[str, float]:
        """The value that was found for each unknown constant."""
        return dict(self.summary["unknowns"])

    @property
    def standard_errors(self) -> dict[str, float | None]:
        """The standard error of each unknown constant, or `None` where it has none."""
        return dict(self.summary["standard_errors"])

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        """The eigenvalue of each mode, in order. It is empty for a problem with no `eigenvalue`."""
        return np.array(self.summary.get("eigenvalues", []), dtype=np.float64)

    @property
    def eigenvalue_errors(self) -> NDArray[np.float64]:
        """The estimated absolute error of each eigenvalue, or NaN where that is not known."""
        return np.array(self.summary.get("eigenvalue_errors", []), dtype=np.float64)

    def mode(self, number: int) -> "Run":
        """One mode as a run, to evaluate, integrate, draw or export.

        Modes count from 1, so `run.mode(k)` has `run.eigenvalues[k - 1]`.
        """
        if number < 1:
            raise ValueError(f"modes count from 1, so there is no mode {number}")
        return Run(self._native.mode(number))

    def at(self, /, **values: float) -> "Run":
        """The run at one value of each range, to integrate, draw, export or read outputs from."""
        fixed = Run(self._native.at([float(value) for value in self._by_range(values)]))
        fixed._origin = (self, values)
        return fixed

    def output(self, formula: str, /, **ranges: ArrayLike) -> Any:
        """An output, or a formula of outputs, ranges and parameters, at values of the ranges.

        Give each range by name. They broadcast, and the result is NaN outside the ranges.
        """
        named = zip(self.ranges, self._by_range(ranges), strict=True)
        columns = broadcast(self.ranges, [real_array(values, name) for name, values in named])
        rows = np.stack(columns, axis=-1, dtype=np.float64).reshape(-1, len(columns))
        return _native.outputs(self._native, formula, rows).reshape(columns[0].shape)[()]

    def optimize(
        self,
        *,
        minimize: str | None = None,
        maximize: str | None = None,
        subject_to: str | Sequence[str] = (),
        at: Mapping[str, float] | None = None,
        tolerance: float | None = None,
        progress: Progress = True,
    ) -> Optimum:
        """Finds the best values of the ranges, and solves the problem afresh there.

        Args:
            minimize: A formula of outputs, ranges and parameters to make least.
            maximize: Such a formula to make greatest. Give one of the two.
            subject_to: Bounds such as `peak <= 350` or `L*d = 1e-4`.
            at: Ranges to hold at a value.
            tolerance: The relative L2 error that the fresh solve is to reach.
            progress: As for `solve`.

        Warns:
            UntrustedWarning: The optimum is not confirmed.
        """
        objectives = [formula for formula in (minimize, maximize) if formula is not None]
        if len(objectives) != 1:
            raise TypeError("expected one of `minimize` and `maximize`")
        with _progress.display(progress) as display:
            found, exception = _native.optimize(
                self._native,
                objectives[0],
                maximizes=maximize is not None,
                subject_to=[subject_to] if isinstance(subject_to, str) else list(subject_to),
                at=list((at or {}).items()),
                tolerance=tolerance,
                display=display,
            )
        if exception is not None:
            raise exception
        found["values"] = dict(zip(self.ranges, found["values"], strict=True))
        found["run"] = Run(found["run"])
        optimum = Optimum(**found)
        if optimum.doubts:
            reasons = "".join(f"\n  {doubt}" for doubt in optimum.doubts)
            warnings.warn(f"the optimum is untrusted{reasons}", UntrustedWarning, stacklevel=2)
        return optimum

    def _by_range(self, given: Mapping[str, Any]) -> list[Any]:
        """The values of some keywords, in the order of the ranges."""
        ranges = self.ranges
        if not ranges:
            raise ValueError("this needs a run whose problem has `ranges`")
        if given.keys() != ranges.keys():
            raise wrong_names(ranges, given)
        return [given[name] for name in ranges]

    @property
    def history(self) -> dict[str, NDArray[Any]]:
        """The columns of the run folder's `history.csv`, which `pandas.DataFrame` takes."""
        header, *rows = csv.reader(io.StringIO(self._native.history_csv()))
        dtypes = {"step": int, "phase": str}
        return {
            name: np.array([row[column] for row in rows], dtype=dtypes.get(name, float))
            for column, name in enumerate(header)
        }

    def eval(self, formula: str, /, **variables: ArrayLike) -> Any:
        """A formula of the fields, coordinates and parameters, such as `k*T_y`, at some points.

        Give each coordinate, any time and each range by name. They broadcast against each other,
        and the result has their shape, with one more axis for a vector and two for a matrix. It is
        complex if the formula is, and NaN outside the domain or a range.
        """
        compiled = self._formulas.get(formula)
        if compiled is None:
            compiled = Formula(self._native, formula)
            if len(self._formulas) >= KEPT_FORMULAS:
                self._formulas.clear()
            self._formulas[formula] = compiled
        return compiled.evaluate(variables)

    def integral(
        self,
        formula: str,
        over: str | None = None,
        *,
        subdomain: str | None = None,
        time: float | None = None,
    ) -> Integral:
        """The integral of a formula over space. It is a float, with an `error` and a `measure`.

        Args:
            formula: On faces it may use `dn` and the normal.
            over: A subdomain's name, or faces: a shape's name, a test such as `x == 0`, or
                `boundary` for all. By default, the whole domain.
            subdomain: One subdomain alone. Its faces include those that touch a neighbour.
            time: The instant; by default the last.
        """
        value, error, measure = self._native.integral(formula, over, subdomain, time)
        if not math.isfinite(error):
            message = f"the integral of `{formula}` seems to diverge, or is not a number"
            warnings.warn(message, UntrustedWarning, stacklevel=2)
        integral = Integral(value)
        integral.error = error
        integral.measure = measure
        return integral

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes a run folder with its report. `force` replaces a run that is already there."""
        self._native.save(path, force, with_report=True)

    def report(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the HTML report. `force` replaces a file that is no report."""
        self._native.report(path, force)

    def export(
        self,
        path: str | os.PathLike[str],
        formulas: str | Sequence[str] = (),
        *,
        cells: int | None = None,
        times: ArrayLike = (),
        force: bool = False,
    ) -> Path:
        """Writes the fields and any `formulas` as `seamline export` does, and gives the file.

        Args:
            path: It ends in `.vtu`, `.csv` or `.npz`.
            formulas: What to add after the fields.
            cells: The cells along the domain's longest side.
            times: The instants; by default, evenly spaced ones from the first to the last.
            force: Replaces files that exist.
        """
        listed = [formulas] if isinstance(formulas, str) else list(formulas)
        instants = real_array(times, "times").ravel().tolist()
        return self._native.export(path, listed, cells, instants, force)

    def plot(
        self, formula: str | None = None, /, *, ax: "Axes | None" = None, **fixed: float
    ) -> "Figure":
        """Draws a formula, or else every field, with matplotlib.

        `fixed` holds variables still, as in `t=0.5`. One that is left free gives a curve, and two
        give a map. While there are more, the time is its last, and then `z` is in the middle.
        A range is held at its middle, unless it is given.
        """
        try:
            from seamline import _plot
        except ModuleNotFoundError as error:
            advice = "`plot` needs matplotlib: `pip install matplotlib`. `report` does without."
            raise ModuleNotFoundError(advice, name=error.name) from error
        return _plot.draw(self, formula, ax, fixed)

    def __repr__(self) -> str:
        return f"<seamline.Run of `{self.name}`: {self.verdict}>"

    def __str__(self) -> str:
        return self._native.summary_text()

    def _repr_html_(self) -> str:
        """What a notebook shows: the summary and the fields."""
        import base64
        import html

        # As an image, the figure's styles and ids cannot meet those of the page.
        figure = base64.b64encode(self._native.fields_svg().encode()).decode()
        return (
            f"<div><b>{html.escape(self.name)}</b>"
            f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'
            f'<img alt="The fields" src="data:image/svg+xml;base64,{figure}"></div>'
        )

    def __reduce__(self) -> tuple[Callable[..., "Run"], tuple[Any, ...]]:
        """A run is pickled as the files of its folder, so that other processes can return one."""
        import tempfile

        if self._origin is not None:
            return _at, self._origin
        with tempfile.TemporaryDirectory() as folder:
            self._native.save(folder, False, with_report=False)
            paths = [path for path in Path(folder).rglob("*") if path.is_file()]
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return _from_files, (files,)


def _at(run: Run, values: dict[str, float]) -> Run:
    return run.at(**values)


def _from_files(files: dict[str, bytes]) -> Run:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            path = Path(folder, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(contents)
        return Run(_native.Run.open(folder))
