"""What a problem is made of, in terms that both libraries can run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

Array: TypeAlias = Any
"""A `jax.Array` or a `torch.Tensor`. The problems use only the operators that both have."""

Points: TypeAlias = list[Array] | Array
"""A vector an axis for a separable network; an (n, dimension) array for a dense one."""

Basis: TypeAlias = Literal["tanh", "chebyshev", "rbf"]


@dataclass(frozen=True)
class Net:
    """Layer sizes from input to output; for a separable network, those of each body."""

    dimension: int
    sizes: list[int]
    separable: bool
    basis: Basis = "tanh"
    sine: float | None = None


class Jet(NamedTuple):
    """A field's value, with its gradient at order 1 or its Laplacian at order 2."""

    value: Array
    gradient: Sequence[Array] = ()
    laplacian: Array = None


class Fields(Protocol):
    """Every subdomain's network at the current parameters."""

    def __call__(self, subdomain: int, points: Points, order: int, /) -> Jet: ...


Term: TypeAlias = Callable[[Fields], Array]


@dataclass(frozen=True)
class Pooled:
    """mSPINN's term: the mean of `loss` over `batch` grids, drawn each step from a pool."""

    loss: Callable[[Fields, Points, Array], Array]
    axes: list[Array]
    forcing: Array
    batch: int


@dataclass(frozen=True)
class Subdomain:
    net: Net
    residual: Term | Pooled
    boundary: Term
    interfaces: dict[int, Term]

    @property
    def terms(self) -> list[Term | Pooled]:
        return [self.residual, self.boundary, *self.interfaces.values()]


@dataclass(frozen=True)
class Problem:
    subdomains: list[Subdomain]
    errors: Callable[[Fields], list[float]]

    def distinct_terms(self) -> list[Term | Pooled]:
        """The terms of the total loss, which counts each interface once."""
        terms: list[Term | Pooled] = []
        for q, own in enumerate(self.subdomains):
            terms += [own.residual, own.boundary, *(t for r, t in own.interfaces.items() if r > q)]
        return terms


@dataclass(frozen=True)
class Library:
    """The few functions whose names differ between the libraries."""

    name: str
    array: Callable[[Any], Array]
    sin: Callable[[Array], Array]
    concatenate: Callable[[list[Array]], Array]


@dataclass(frozen=True)
class Training:
    """A run that is ready to start. `advance` trains one chunk of steps and waits for it."""

    parameters: int
    advance: Callable[[int], None]
    fields: Callable[[], Fields]


def contraction(dimension: int) -> str:
    """The einsum that takes one (points, rank) table an axis to the grid."""
    letters = "xyz"[:dimension]
    return ",".join(letter + "r" for letter in letters) + "->" + letters


def separable_jet(
    tables: Sequence[Sequence[Array]], order: int, einsum: Callable[..., Array]
) -> Jet:
    """The jet on a grid, from each body's value and first two derivatives on its axis."""
    axes = range(len(tables))

    def derivative(axis: int, times: int) -> Array:
        factors = [table[times if i == axis else 0] for i, table in enumerate(tables)]
        return einsum(contraction(len(tables)), *factors)

    return Jet(
        derivative(0, 0),
        [derivative(axis, 1) for axis in axes] if order == 1 else (),
        sum(derivative(axis, 2) for axis in axes) if order == 2 else None,
    )
