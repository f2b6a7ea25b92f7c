"""The self-scaled Broyden method of Urban et al., with a dense inverse Hessian."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
from jax import Array

Objective: TypeAlias = Callable[[Array], tuple[Array, Array]]
"""The loss and its gradient."""

SUFFICIENT_DECREASE, CURVATURE = 1e-4, 0.9
MAX_TRIALS = 25


class State(NamedTuple):
    x: Array
    loss: Array
    gradient: Array
    direction: Array
    inverse_hessian: Array


class Trial(NamedTuple):
    step: Array
    loss: Array
    slope: Array


class Search(NamedTuple):
    """`low` is the best trial so far. `high.step` is infinite until a minimum is bracketed."""

    low: Trial
    high: Trial
    last: Trial
    gradient: Array
    trials: Array
    accepted: Array


def choose(condition: Array, yes: Trial, no: Trial) -> Trial:
    return Trial(*(jnp.where(condition, a, b) for a, b in zip(yes, no, strict=True)))


def next_step(low: Trial, high: Trial) -> Array:
    """One, doubled until there is a bracket, then the cubic's minimum well inside the bracket."""
    width = high.step - low.step
    d1 = low.slope + high.slope - 3 * (high.loss - low.loss) / width
    d2 = jnp.sign(width) * jnp.sqrt(d1 * d1 - low.slope * high.slope)
    share = 1 - (high.slope + d2 - d1) / (high.slope - low.slope + 2 * d2)
    inside = low.step + width * jnp.where(jnp.isfinite(share), jnp.clip(share, 0.1, 0.9), 0.5)
    return jnp.where(jnp.isinf(high.step), jnp.maximum(1, 2 * low.step), inside)


def strong_wolfe(objective: Objective, state: State) -> Search:
    """Algorithms 3.5 and 3.6 of Nocedal and Wright in one loop, so the loss is compiled once."""
    origin = Trial(jnp.zeros(()), state.loss, state.gradient @ state.direction)

    def attempt(search: Search) -> Search:
        low, high = search.low, search.high
        step = next_step(low, high)
        loss, gradient = objective(state.x + step * state.direction)
        trial = Trial(step, loss, gradient @ state.direction)
        lower = (loss <= origin.loss + SUFFICIENT_DECREASE * step * origin.slope) & (
            loss < low.loss
        )
        passed_minimum = trial.slope * (high.step - low.step) >= 0
        return Search(
            low=choose(lower, trial, low),
            high=choose(lower, choose(passed_minimum, low, high), trial),
            last=trial,
            gradient=gradient,
            trials=search.trials + 1,
            accepted=lower & (jnp.abs(trial.slope) <= -CURVATURE * origin.slope),
        )

    unbounded = origin._replace(step=jnp.full((), jnp.inf, origin.step.dtype))
    start = Search(origin, unbounded, origin, state.gradient, jnp.array(0), jnp.array(False))
    return jax.lax.while_loop(lambda s: ~s.accepted & (s.trials < MAX_TRIALS), attempt, start)


def scaling(b: Array, h: Array, n: int) -> tuple[Array, Array]:
    """tau and phi, from b = s'Bs / y's and h = y'Hy / y's."""
    a = jnp.maximum(b * h - 1, 0)
    rho = jnp.minimum(1, 1 / (b * (1 + jnp.sqrt(a / (1 + a)))))
    theta = jnp.where(a < 1e-14, 0, jnp.maximum((rho - 1) / a, jnp.minimum(1 / rho, (1 - b) / b)))
    sigma = 1 + a * theta
    r, root = jnp.minimum(1, 1 / b), jnp.abs(sigma) ** (1 / (1 - n))
    tau = jnp.where(theta <= 0, jnp.minimum(r * root, sigma), r * jnp.minimum(root, 1 / theta))
    return tau, (1 - theta) / sigma


def start(objective: Objective, x: Array) -> State:
    loss, gradient = objective(x)
    return State(x, loss, gradient, -gradient, jnp.eye(x.size))


def iterate(objective: Objective, state: State) -> State:
    """One matrix-vector product, and one fused pass that updates the matrix in place."""
    search = strong_wolfe(objective, state)
    moved = search.accepted
    step = jnp.where(moved, search.last.step, 0)
    gradient = jnp.where(moved, search.gradient, state.gradient)

    s, y = step * state.direction, gradient - state.gradient
    hg = state.inverse_hessian @ gradient
    hy = hg + state.direction
    ys, yhy = y @ s, y @ hy
    tau, phi = scaling(-step * (s @ state.gradient) / ys, yhy / ys, s.size)

    # H+ = keep H + sum of weight u u'. A skipped update keeps H; a failed search resets it.
    curved = ys > 1e-14 * jnp.linalg.norm(y) * jnp.linalg.norm(s)
    keep, reset = jnp.where(curved, 1 / tau, moved), jnp.where(moved, 0.0, 1.0)
    vectors = jnp.where(curved, jnp.stack([hy, s / ys - hy / yhy, s]), 0)
    weights = jnp.where(curved, jnp.stack([-1 / (yhy * tau), phi * yhy / tau, 1 / ys]), 0)
    matrix = keep * state.inverse_hessian
    for weight, u in zip(weights, vectors, strict=True):
        matrix += jnp.outer(weight * u, u)

    return State(
        x=state.x + s,
        loss=jnp.where(moved, search.last.loss, state.loss),
        gradient=gradient,
        direction=-(keep * hg + (weights * (vectors @ gradient)) @ vectors + reset * gradient),
        inverse_hessian=matrix.at[jnp.diag_indices(s.size)].add(reset),
    )
