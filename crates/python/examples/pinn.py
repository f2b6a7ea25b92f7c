"""Trains a PyTorch PINN with Norm-PCGrad, and then with SSBroyden.

The problem is `-lap(u) = 2 pi^2 sin(pi x) sin(pi y)` on the unit square, with `u = 0` on its
boundary. The solution is `sin(pi x) sin(pi y)`. It needs `pip install torch scipy`.
"""

import math

import numpy as np
import scipy.optimize
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

import seamline

ADAM_STEPS = 500
SSBROYDEN_STEPS = 500


def exact(points: Tensor) -> Tensor:
    return torch.sin(math.pi * points).prod(dim=1)


def grid(count: int) -> Tensor:
    ticks = torch.linspace(0, 1, count, dtype=torch.float64)
    return torch.cartesian_prod(ticks, ticks)


def derivatives(values: Tensor, points: Tensor) -> Tensor:
    return torch.autograd.grad(values.sum(), points, create_graph=True)[0]


def losses(model: nn.Module, points: Tensor) -> list[Tensor]:
    """The mean squares of the equation's residual, and of the values on the boundary."""
    u = model(points)[:, 0]
    slopes = derivatives(u, points)
    laplacian = sum(derivatives(slopes[:, axis], points)[:, axis] for axis in range(2))
    residual = laplacian + 2 * math.pi**2 * exact(points.detach())
    is_on_boundary = ((points == 0) | (points == 1)).any(dim=1)
    return [residual.square().mean(), u[is_on_boundary].square().mean()]


def relative_error(model: nn.Module) -> float:
    points = grid(101)
    with torch.no_grad():
        return float((model(points)[:, 0] - exact(points)).norm() / exact(points).norm())


def train_with_surgery(model: nn.Module, points: Tensor) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, ADAM_STEPS)
    for _ in range(ADAM_STEPS):
        optimizer.zero_grad()
        # This line stands for `sum(losses(model, points)).backward()`.
        seamline.surgery.backward(losses(model, points), model.parameters(), method="norm-pcgrad")
        optimizer.step()
        schedule.step()


def train_with_ssbroyden(model: nn.Module, points: Tensor) -> None:
    """A line search needs the true gradient of one loss, so there is no surgery here."""
    parameters = list(model.parameters())

    def objective(vector: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        vector_to_parameters(torch.from_numpy(vector), parameters)
        equation, boundary = losses(model, points)
        loss = equation + boundary
        return loss.item(), parameters_to_vector(torch.autograd.grad(loss, parameters)).numpy()

    result = scipy.optimize.minimize(
        objective,
        parameters_to_vector(parameters).detach().numpy(),
        jac=True,
        method=seamline.optimize.ssbroyden,
        options={"maxiter": SSBROYDEN_STEPS, "gtol": 0},
    )
    vector_to_parameters(torch.from_numpy(result.x), parameters)


def train() -> tuple[float, float]:
    """The relative L2 error after each of the two stages."""
    torch.manual_seed(0)
    # So small a network is quickest on one thread.
    torch.set_num_threads(1)
    layers = [nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 1)]
    model = nn.Sequential(*layers).double()
    points = grid(17).requires_grad_()

    train_with_surgery(model, points)
    after_surgery = relative_error(model)
    train_with_ssbroyden(model, points)
    return after_surgery, relative_error(model)


if __name__ == "__main__":
    for stage, error in zip(["Adam with Norm-PCGrad", "SSBroyden"], train(), strict=True):
        print(f"after {stage}: relative L2 error {error:.1e}")
