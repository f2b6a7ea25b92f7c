"""The problems, with the settings of DeepXDE's `examples/pinn_forward`."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi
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


def laplacian(u: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    along_x, along_y = (dde.grad.hessian(u, points, i=a, j=a) for a in (0, 1))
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


def at(end: float) -> Callable[[Array, bool], bool]:
    return lambda point, on_boundary: on_boundary and bool(np.isclose(point[0], end))


def robin() -> Setup:
    """`Poisson_Robin_1d.py`, which takes 10,000 steps of Adam."""
    domain = dde.geometry.Interval(-1, 1)
    conditions = [
        dde.icbc.DirichletBC(domain, lambda _: 0, at(-1)),
        dde.icbc.RobinBC(domain, lambda _, u: u, at(1)),
    ]
    data = dde.data.PDE(domain, lambda x, u: dde.grad.hessian(u, x) - 2, conditions, 16, 2)
    return Setup(data, dde.nn.FNN([1, 50, 50, 50, 1], "tanh", "Glorot uniform"))


def cantilever() -> Setup:
    """`Euler_beam.py`, which takes 10,000 steps of Adam."""
    domain = dde.geometry.Interval(0, 1)

    def moment(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
        return dde.grad.hessian(w, x)

    conditions = [
        dde.icbc.DirichletBC(domain, lambda _: 0, at(0)),
        dde.icbc.NeumannBC(domain, lambda _: 0, at(0)),
        dde.icbc.OperatorBC(domain, lambda x, w, _: moment(x, w), at(1)),
        dde.icbc.OperatorBC(domain, lambda x, w, _: dde.grad.jacobian(moment(x, w), x), at(1)),
    ]
    data = dde.data.PDE(domain, lambda x, w: moment(x, moment(x, w)) + 1, conditions, 10, 2)
    return Setup(data, dde.nn.FNN([1, 20, 20, 20, 1], "tanh", "Glorot uniform"))


PROBLEMS = {
    "l-shape": l_shape,
    "robin": robin,
    "cantilever": cantilever,
    "neumann-hole": neumann_hole,
}
