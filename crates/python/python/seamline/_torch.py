"""Gradient surgery on PyTorch's tensors.

Gradients of `float32` or `float64` on the CPU are read in place by the native kernels. Any others
stay on their device, and only their Gram matrix comes to the host.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from seamline import _native

NATIVE_DTYPES = (torch.float32, torch.float64)
# The most entries that are widened to `float64` at once.
SLAB_ENTRIES = 1 << 22


def draw_seed() -> int:
    """A seed from PyTorch's generator for the CPU."""
    return int(torch.randint(2**62, (), device="cpu"))


def combine(surgeon: _native.Surgeon, gradients: Tensor | Sequence[Tensor]) -> Tensor:
    """The update for a matrix of gradients, or for a list of its rows."""
    if not isinstance(gradients, Tensor):
        if len({row.shape for row in gradients}) > 1:
            shapes = ", ".join(str(tuple(row.shape)) for row in gradients)
            raise ValueError(f"gradients: expected rows of one length, found the shapes {shapes}")
        gradients = torch.stack(list(gradients))
    if gradients.ndim != 2:
        shape = tuple(gradients.shape)
        raise ValueError(f"gradients: expected one row a loss, found the shape {shape}")
    if gradients.is_cpu and gradients.dtype in NATIVE_DTYPES:
        return _combine_natively(surgeon, gradients)
    if not gradients.is_floating_point():
        raise TypeError(f"gradients: expected real floating-point numbers, found {gradients.dtype}")
    return combine_on_devices(surgeon, [gradients.detach()])[0]


def backward(
    surgeon: _native.Surgeon,
    losses: Iterable[Tensor] | Mapping[Any, Tensor],
    parameters: Iterable[Tensor] | Tensor,
    retain_graph: bool,
) -> None:
    """Adds the combined gradient of the losses to the `grad` of each parameter that they use."""
    terms = _checked_losses(losses)
    trained = _checked_parameters(parameters)
    jacobian = _Jacobian(len(terms), trained)
    live = [row for row, loss in enumerate(terms) if loss.requires_grad]
    for row in live:
        is_needed_again = retain_graph or row != live[-1]
        gradients = torch.autograd.grad(
            terms[row], trained, retain_graph=is_needed_again, allow_unused=True
        )
        jacobian.set_row(row, gradients)
    if not jacobian.used:
        raise ValueError("no loss depends on any of the parameters")

    matrices = list(jacobian.matrices.values())
    if len(matrices) == 1:
        updates = [combine(surgeon, matrices[0])]
    else:
        updates = combine_on_devices(surgeon, matrices)
    with torch.no_grad():
        for parameter, update in jacobian.split(updates):
            if parameter.grad is None:
                parameter.grad = torch.empty_like(parameter).copy_(update)
            elif parameter.grad.is_sparse:
                parameter.grad = update + parameter.grad
            else:
                parameter.grad.add_(update)


def combine_on_devices(surgeon: _native.Surgeon, matrices: list[Tensor]) -> list[Tensor]:
    """An update for each matrix, where the matrices side by side have one row for each loss."""
    count = len(matrices[0])
    surgeon.check_count(count)
    products = torch.zeros(count, count, dtype=torch.float64, device="cpu")
    if surgeon.reads_dot_products:
        # All of the work is queued before the first result is waited for.
        queued = [slab @ slab.T for matrix in matrices for slab in _slabs(matrix)]
        for share in queued:
            products += share.cpu()
        if not products.isfinite().all():
            _check_finite(matrices)
    bits = min(torch.finfo(matrix.dtype).bits for matrix in matrices)
    weights = surgeon.weigh(products.numpy(), bits)

    updates = [_weighted_sum(matrix, weights) for matrix in matrices]
    if not all(update.isfinite().all() for update in updates):
        _check_finite(matrices)
        raise ValueError("the update is too large for the floating-point type of the gradients")
    return updates


def _combine_natively(surgeon: _native.Surgeon, gradients: Tensor) -> Tensor:
    if gradients.requires_grad:
        gradients = gradients.detach()
    update = surgeon.combine(gradients.numpy())
    if update is None:
        update = surgeon.combine(gradients.numpy().copy(order="C"))
    return torch.from_numpy(update)


def _slabs(matrix: Tensor) -> Iterator[Tensor]:
    """A matrix in `float64`, a range of its columns at a time."""
    # Apple's GPUs have no `float64`.
    device = "cpu" if matrix.device.type == "mps" else matrix.device
    for slab in matrix.split(max(1, SLAB_ENTRIES // len(matrix)), dim=1):
        yield slab.to(device).double()


def _weighted_sum(matrix: Tensor, weights: list[float]) -> Tensor:
    """It is rounded once, since large weights cancel when gradients nearly oppose."""
    pieces = [(slab.new_tensor(weights) @ slab).to(matrix.dtype) for slab in _slabs(matrix)]
    return torch.cat(pieces).to(matrix.device)


def _check_finite(matrices: list[Tensor]) -> None:
    for matrix in matrices:
        for row, gradient in enumerate(matrix):
            if not gradient.isfinite().all():
                raise ValueError(f"gradient {row} has an entry that is not finite")


def _checked_losses(losses: Iterable[Tensor] | Mapping[Any, Tensor]) -> list[Tensor]:
    if isinstance(losses, Tensor) and losses.ndim == 0:
        raise ValueError("losses: expected a list of the terms, found one loss; do not add them up")
    terms = list(losses.values() if isinstance(losses, Mapping) else losses)
    for row, loss in enumerate(terms):
        if not isinstance(loss, Tensor):
            raise TypeError(f"loss {row}: expected a tensor, found {type(loss).__name__}")
        if loss.numel() != 1:
            shape = tuple(loss.shape)
            raise ValueError(f"loss {row}: expected one number, found the shape {shape}")
    return terms


def _checked_parameters(parameters: Iterable[Tensor] | Tensor) -> list[Tensor]:
    """The parameters that are trained, each once."""
    listed = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    for index, parameter in enumerate(listed):
        if not isinstance(parameter, Tensor):
            found = type(parameter).__name__
            raise TypeError(f"parameter {index}: expected a tensor, found {found}")
        if parameter.requires_grad and parameter.is_complex():
            raise TypeError(f"parameter {index}: expected real numbers, found {parameter.dtype}")
        if not parameter.is_leaf:
            raise ValueError(f"parameter {index} is computed from others, so it keeps no `grad`")
    trained = {id(parameter): parameter for parameter in listed if parameter.requires_grad}
    if not trained:
        raise ValueError(
            "parameters: none requires a gradient; `model.parameters()` can be read only once"
        )
    return list(trained.values())


class _Jacobian:
    """The gradients of the losses, as one matrix for each device and dtype of the parameters."""

    def __init__(self, count: int, parameters: list[Tensor]) -> None:
        self.parameters = parameters
        # The matrix and the columns of each parameter.
        self.places: list[tuple[Any, slice]] = []
        # The indices of the parameters that some loss uses.
        self.used: set[int] = set()
        widths: dict[Any, int] = {}
        for parameter in parameters:
            kind = (parameter.device, parameter.dtype)
            first = widths.get(kind, 0)
            widths[kind] = first + parameter.numel()
            self.places.append((kind, slice(first, widths[kind])))
        self.matrices = {
            (device, dtype): torch.zeros(count, width, device=device, dtype=dtype)
            for (device, dtype), width in widths.items()
        }

    def set_row(self, row: int, gradients: Sequence[Tensor | None]) -> None:
        for index, gradient in enumerate(gradients):
            if gradient is not None:
                kind, columns = self.places[index]
                self.matrices[kind][row, columns] = gradient.to_dense().reshape(-1)
                self.used.add(index)

    def split(self, updates: list[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        """Each used parameter with its part of the matrices' updates."""
        by_kind = dict(zip(self.matrices, updates, strict=True))
        for index in sorted(self.used):
            kind, columns = self.places[index]
            parameter = self.parameters[index]
            yield parameter, by_kind[kind][columns].view(parameter.shape)
