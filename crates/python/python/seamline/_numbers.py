"""Numbers that come with their errors."""

from typing import Any


class Output(dict[str, Any]):
    """One of a problem's `outputs`: a dict with `value` and `error`, which are attributes too."""

    @property
    def value(self) -> float:
        """The number, or NaN if it has no finite value."""
        return float("nan") if self["value"] is None else float(self["value"])

    @property
    def error(self) -> float | None:
        """Its estimated absolute error, or `None` if that is not known."""
        return None if self["error"] is None else float(self["error"])

    def __float__(self) -> float:
        return self.value


class Integral(float):
    """The value of an integral, which is a float with two more attributes."""

    error: float
    """The estimated absolute error of the quadrature. The solution's own error comes on top."""
    measure: float
    """The length, area or volume that was integrated over. Divide by it for a mean."""
