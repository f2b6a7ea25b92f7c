"""Gradient surgery: one update from the gradients of several losses, for NumPy and PyTorch.

PyTorch is imported only by those who already use it.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seamline import _native
from seamline._arrays import real_array

if TYPE_CHECKING:
    from torch import Tensor

__all__ = ["METHODS", "Surgeon", "backward", "combine"]

METHODS: tuple[str, ...] = tuple(_native.surgery_methods())
"""The names that `method` takes."""


def combine(
    gradients: "ArrayLike | Tensor | Sequence[Tensor]",
    method: str = "norm-pcgrad",
    *,
    seed: int = 12,
    preferences: Sequence[float] | None = None,
) -> Any:
    """The update for a 2D array or tensor that has one row for the gradient of each loss.

    It is an array for an array, and a tensor on the same device for a tensor. The same arguments
    give the same update. In a training loop keep a `Surgeon`, which draws a new order each step.
    """
    return _combine(_native.Surgeon(method, seed, preferences), gradients)


def backward(
    losses: "Iterable[Tensor] | Mapping[Any, Tensor]",
    parameters: "Iterable[Tensor] | Tensor",
    method: str = "norm-pcgrad",
    *,
    seed: int | None = None,
    preferences: Sequence[float] | None = None,
    retain_graph: bool = False,
) -> None:
    """In place of `sum(losses).backward()`: adds the update to the `grad` of each parameter.

    Without a `seed`, the order of projection comes from PyTorch's generator, as dropout does. So
    it is new in each step, and `torch.manual_seed` repeats it. See `Surgeon.backward` for the rest.
    """
    from seamline import _torch

    surgeon = Surgeon(
        method, seed=_torch.draw_seed() if seed is None else seed, preferences=preferences
    )
    surgeon.backward(losses, parameters, retain_graph=retain_graph)


class Surgeon:
    """A method of surgery with a random generator of its own. It can be pickled in mid-training.

    Args:
        method: One of `METHODS`.
        seed: Decides the orders in which PCGrad and Norm-PCGrad project.
        preferences: How much each loss counts, for `config`, `upgrad`, `dualproj` and
            `aligned-mtl`.
    """

    def __init__(
        self,
        method: str = "norm-pcgrad",
        *,
        seed: int = 12,
        preferences: Sequence[float] | None = None,
    ) -> None:
        self._native = _native.Surgeon(method, seed, preferences)
        self._arguments = (method, seed, None if preferences is None else list(preferences))

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weight of each gradient in the latest update."""
        return np.array(self._native.weights)

    def combine(self, gradients: "ArrayLike | Tensor | Sequence[Tensor]") -> Any:
        """The update for a 2D array or tensor that has one row for the gradient of each loss."""
        return _combine(self._native, gradients)

    def backward(
        self,
        losses: "Iterable[Tensor] | Mapping[Any, Tensor]",
        parameters: "Iterable[Tensor] | Tensor",
        *,
        retain_graph: bool = False,
    ) -> None:
        """Adds the update to the `grad` of each parameter. It takes one backward pass a loss.

        A constant loss has a zero gradient. A parameter that is frozen, or that no loss uses,
        keeps the `grad` that it had. After an error, all of them do.
        """
        from seamline import _torch

        _torch.backward(self._native, losses, parameters, retain_graph)

    def __getstate__(self) -> tuple[Any, list[int]]:
        return self._arguments, self._native.state

    def __setstate__(self, saved: tuple[Any, list[int]]) -> None:
        self._arguments, state = saved
        self._native = _native.Surgeon(*self._arguments)
        self._native.restore(state)


def _combine(surgeon: _native.Surgeon, gradients: Any) -> Any:
    # Most arrays can be read where they are, and a short one takes less time than any check here.
    update = surgeon.combine(gradients)
    if update is not None:
        return update

    torch = sys.modules.get("torch")
    if torch is not None:
        is_list = isinstance(gradients, list | tuple) and len(gradients) > 0
        if isinstance(gradients[0] if is_list else gradients, torch.Tensor):
            import seamline._torch

            return seamline._torch.combine(surgeon, gradients)

    array = real_array(gradients, "gradients")
    if array.ndim != 2:
        raise ValueError(f"gradients: expected one row a loss, found the shape {array.shape}")
    is_short = array.dtype.kind == "f" and array.itemsize <= 4
    dtype = np.float32 if is_short else np.float64
    return surgeon.combine(np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"]))
