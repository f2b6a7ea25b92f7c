"""`Run.plot`: curves and maps of a run's formulas, drawn with matplotlib."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

if TYPE_CHECKING:
    from seamline._run import Run

CURVE_POINTS = 1001
MAP_POINTS = 301
PANEL_INCHES = (4.8, 3.6)
PANELS_IN_A_ROW = 3
# A map of space keeps its shape unless it is more slender than this.
MAX_ASPECT = 8.0


def draw(run: "Run", formula: str | None, ax: Axes | None, given: dict[str, float]) -> Figure:
    """A panel for each formula, on a new figure or in `ax`."""
    held = {name: given.get(name, middle) for name, (_, middle, _) in run._native.ranges}
    if held:
        run = run.at(**held)
    fixed = _fix_variables(run, {name: given[name] for name in given if name not in held})
    free = [name for name in run.bounds if name not in fixed]
    count = CURVE_POINTS if len(free) == 1 else MAP_POINTS
    samples = {name: np.linspace(*run.bounds[name], count) for name in free}
    grid = dict(zip(free, np.meshgrid(*samples.values(), sparse=True), strict=True))
    formulas = run.fields if formula is None else [formula]
    panels = [(text, run.eval(text, **grid, **fixed)) for text in formulas]
    if any(values.ndim != len(free) or np.iscomplexobj(values) for _, values in panels):
        raise ValueError(f"`{formula}` is no real number; draw its `norm`, `abs` or a component")
    if ax is not None and len(panels) > 1:
        names = ", ".join(name for name, _ in panels)
        raise ValueError(f"`ax` has room for one formula, so name one of {names}")

    axes = _new_axes(len(panels)) if ax is None else [ax]
    place = ", ".join(f"{name} = {value:g}" for name, value in (held | fixed).items())
    for own, (name, values) in zip(axes, panels, strict=True):
        if len(free) == 1:
            own.plot(samples[free[0]], values, label=name)
            own.set(xlabel=free[0], ylabel=name)
        else:
            _draw_map(own, samples, values, is_space=run._native.time not in free)
        title = f"{name} at {place}" if place else name
        own.set_title(title if run.verdict == "converged" else f"{title} (untrusted)")
    figure = axes[0].get_figure()
    assert figure is not None
    return figure.figure


def _fix_variables(run: "Run", given: dict[str, float]) -> dict[str, float]:
    """The user's values, and as many more as leave two variables free."""
    bounds = run.bounds
    for name, value in given.items():
        if name not in bounds:
            raise TypeError(f"expected variables among {', '.join(bounds)}; found {name}")
        low, high = bounds[name]
        if not low <= value <= high:
            raise ValueError(f"{name}: expected a value from {low:g} to {high:g}, found {value}")
    free = [name for name in bounds if name not in given]
    if not free:
        raise ValueError("every variable is fixed, so there is nothing to draw; use `eval`")
    fixed = dict(given)
    for name in free[2:]:
        low, high = bounds[name]
        fixed[name] = high if name == run._native.time else (low + high) / 2
    return fixed


def _new_axes(count: int) -> list[Axes]:
    columns = min(count, PANELS_IN_A_ROW)
    rows = math.ceil(count / columns)
    width, height = PANEL_INCHES
    figure = pyplot.figure(figsize=(columns * width, rows * height), layout="constrained")
    return [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _draw_map(
    ax: Axes, samples: dict[str, NDArray[Any]], values: NDArray[Any], is_space: bool
) -> None:
    (across, xs), (up, ys) = samples.items()
    mesh = ax.pcolormesh(xs, ys, values, shading="nearest", rasterized=True)
    ax.figure.colorbar(mesh, ax=ax)
    ax.set(xlabel=across, ylabel=up)
    aspect = np.ptp(xs) / np.ptp(ys)
    if is_space and 1 / MAX_ASPECT <= aspect <= MAX_ASPECT:
        ax.set_aspect("equal")
