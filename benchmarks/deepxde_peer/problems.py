"""The problems, with the settings of DeepXDE's `examples/pinn_forward`."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi, sqrt
from typing import Any

import deepxde as dde
import numpy as np
import torch
from numpy.typing import NDArray

Array = NDArray[np.float64]

HIDDEN = [50] * 4


@dataclass(frozen=True)
class Setup:
    data: Any
    net: Any
    loss_weights: list[float] | None = None


def laplacian(fields: torch.Tensor, points: torch.Tensor, component: int = 0) -> torch.Tensor:
    along_x, along_y = (dde.grad.hessian(fields, points, component, i=a, j=a) for a in (0, 1))
    return along_x + along_y


def anywhere(_: Array, on_boundary: bool) -> bool:
    return on_boundary


def on(shape: Any) -> Callable[[Array, bool], bool]:
    return lambda point, on_boundary: on_boundary and shape.on_boundary(point)


def like_poisson_example(
    domain: Any, residual: Any, conditions: list[Any], loss_weights: list[float] | None = None
) -> Setup:
    """The points and the network of `Poisson_Lshape.py`."""
    data = dde.data.PDE(domain, residual, conditions, num_domain=1200, num_boundary=120)
    return Setup(data, dde.nn.FNN([2, *HIDDEN, 1], "tanh", "Glorot uniform"), loss_weights)


def l_shape() -> Setup:
    """`Poisson_Lshape.py`, which takes 50,000 steps of Adam and up to 15,000 of L-BFGS."""
    domain = dde.geometry.Polygon([[0, 0], [1, 0], [1, -1], [-1, -1], [-1, 1], [0, 1]])
    cold = dde.icbc.DirichletBC(domain, lambda _: 0, anywhere)
    return like_poisson_example(domain, lambda points, u: laplacian(u, points) + 1, [cold])


def neumann_hole() -> Setup:
    """The problem and the loss weights of `Helmholtz_Neumann_2d_hole.py`.

    That example's 5,000 steps on three layers of 350 take several minutes on two cores, so the
    points and the network are those of the Poisson example.
    """
    k, radius = 2 * pi, 0.25
    frame, hole = (
        dde.geometry.Rectangle([-0.5, -0.5], [0.5, 0.5]),
        dde.geometry.Disk([0, 0], radius),
    )
    domain = frame - hole

    def residual(points: torch.Tensor, u: torch.Tensor) -> torch.Tensor:
        exact = torch.sin(k * points).prod(dim=1, keepdim=True)
        return laplacian(u, points) + k**2 * (u + exact)

    def slope_into_hole(points: Array) -> Array:
        gradient = k * np.cos(k * points) * np.sin(k * points[:, ::-1])
        return np.asarray(np.sum(gradient * -points / radius, axis=1, keepdims=True))

    conditions = [
        dde.icbc.NeumannBC(domain, slope_into_hole, on(hole)),
        dde.icbc.DirichletBC(domain, lambda _: 0, on(frame)),
    ]
    return like_poisson_example(domain, residual, conditions, loss_weights=[1, 10, 100])


def kovasznay() -> Setup:
    """`Kovasznay_flow.py`, which takes 30,000 steps of Adam and up to 15,000 of L-BFGS."""
    viscosity, decay = 1 / 20, 10 - sqrt(100 + 4 * pi**2)
    domain = dde.geometry.Rectangle([-0.5, -0.5], [1, 1.5])

    def residuals(points: torch.Tensor, fields: torch.Tensor) -> list[torch.Tensor]:
        def slope(field: int, axis: int) -> torch.Tensor:
            return dde.grad.jacobian(fields, points, i=field, j=axis)

        def momentum(axis: int) -> torch.Tensor:
            advection = fields[:, 0:1] * slope(axis, 0) + fields[:, 1:2] * slope(axis, 1)
            return advection + slope(2, axis) - viscosity * laplacian(fields, points, axis)

        return [momentum(0), momentum(1), slope(0, 0) + slope(1, 1)]

    def exact(points: Array) -> list[Array]:
        wake, angle = np.exp(decay * points[:, :1]), 2 * pi * points[:, 1:]
        return [
            1 - wake * np.cos(angle),
            decay / (2 * pi) * wake * np.sin(angle),
            (1 - wake**2) / 2,
        ]

    def at_outlet(point: Array, on_boundary: bool) -> bool:
        return on_boundary and bool(np.isclose(point[0], 1))

    def given(field: int, where: Callable[[Array, bool], bool]) -> Any:
        return dde.icbc.DirichletBC(domain, lambda points: exact(points)[field], where, field)

    conditions = [given(0, anywhere), given(1, anywhere), given(2, at_outlet)]
    data = dde.data.PDE(domain, residuals, conditions, num_domain=2601, num_boundary=400)
    return Setup(data, dde.nn.FNN([2, *HIDDEN, 3], "tanh", "Glorot normal"))


PROBLEMS = {"neumann-hole": neumann_hole, "l-shape": l_shape, "kovasznay": kovasznay}
