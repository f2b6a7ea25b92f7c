"""Training in JAX. Steps are compiled whole and scanned, so no Python runs between them."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from peer import jax_nets, jax_ssbroyden
from peer.model import Fields, Library, Pooled, Problem, Term, Training
from peer.settings import CHUNKS, Settings

Flat: TypeAlias = list[Array]
"""A parameter vector a subdomain."""

Model: TypeAlias = Callable[[Flat], Fields]


def library(settings: Settings) -> Library:
    jax.config.update("jax_enable_x64", settings.precision == "f64")
    return Library(f"JAX {jax.__version__}", jnp.asarray, jnp.sin, jnp.concatenate)


def evaluate(term: Term | Pooled, fields: Fields, key: Array) -> Any:
    if not isinstance(term, Pooled):
        return term(fields)
    drawn = jax.random.permutation(jax.random.fold_in(key, 1), len(term.forcing))[: term.batch]
    axes = [axis[drawn] for axis in term.axes]
    return jax.vmap(partial(term.loss, fields))(axes, term.forcing[drawn]).mean()


def aggregate(surgery: str, rows: Array, key: Array) -> Array:
    """One update from a gradient a row."""
    if surgery == "config":
        units = rows / (jnp.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)
        bisector = jnp.linalg.pinv(units) @ jnp.ones(len(rows))
        bisector = bisector / (jnp.linalg.norm(bisector) + 1e-12)
        return jnp.multiply(jnp.sum(rows @ bisector), bisector)
    projected, squares = rows, jnp.sum(rows * rows, 1) + 1e-30
    for j in jax.random.permutation(key, len(rows)):
        overlap = jnp.minimum(projected @ rows[j], 0) * (jnp.arange(len(rows)) != j)
        projected = projected - jnp.outer(overlap / squares[j], rows[j])
    if surgery == "norm-pcgrad":
        projected = projected / (jnp.linalg.norm(projected, axis=1, keepdims=True) + 1e-12)
    return projected.sum(0)


def adam(problem: Problem, model: Model, flat: Flat, key: Array, settings: Settings) -> Training:
    """One gradient a loss term, surgery a subdomain, then Adam."""
    optimizer = optax.adam(settings.learning_rate)

    def direction(q: int, flat: Flat, key: Array) -> Any:
        def gradient(*terms: Term | Pooled) -> Any:
            def loss(own: Array) -> Any:
                fields = model([*flat[:q], own, *flat[q + 1 :]])
                return sum(evaluate(term, fields, key) for term in terms)

            return jax.grad(loss)(flat[q])

        terms = problem.subdomains[q].terms
        if settings.surgery == "sum":
            return gradient(*terms)
        return aggregate(settings.surgery, jnp.stack([gradient(term) for term in terms]), key)

    def step(carry: tuple[Flat, Any], key: Array) -> tuple[tuple[Flat, Any], None]:
        flat, state = carry
        keys = enumerate(jax.random.split(key, len(flat)))
        updates, state = optimizer.update([direction(q, flat, k) for q, k in keys], state)
        return (optax.apply_updates(flat, updates), state), None

    run = jax.jit(lambda carry, keys: jax.lax.scan(step, carry, keys)[0])
    chunks = list(jax.random.split(key, (CHUNKS, settings.steps // CHUNKS)))
    carry = (flat, optimizer.init(flat))

    def advance(chunk: int) -> None:
        nonlocal carry
        carry = jax.block_until_ready(run(carry, chunks[chunk]))

    return Training(sum(own.size for own in flat), advance, lambda: model(carry[0]))


def ssbroyden(
    problem: Problem, model: Model, flat: Flat, key: Array, settings: Settings
) -> Training:
    """All subdomains together, on the total loss."""
    cuts = list(accumulate(own.size for own in flat[:-1]))

    @jax.value_and_grad
    def objective(x: Array) -> Any:
        fields = model(jnp.split(x, cuts))
        return sum(evaluate(term, fields, key) for term in problem.distinct_terms())

    @partial(jax.jit, donate_argnums=0)
    def run(state: jax_ssbroyden.State) -> jax_ssbroyden.State:
        def step(state: jax_ssbroyden.State, _: None) -> tuple[jax_ssbroyden.State, None]:
            return jax_ssbroyden.iterate(objective, state), None

        return jax.lax.scan(step, state, length=settings.steps // CHUNKS)[0]

    state = jax.jit(partial(jax_ssbroyden.start, objective))(jnp.concatenate(flat))

    def advance(_: int) -> None:
        nonlocal state
        state = jax.block_until_ready(run(state))

    return Training(state.x.size, advance, lambda: model(jnp.split(state.x, cuts)))


def prepare(problem: Problem, settings: Settings) -> Training:
    nets = [subdomain.net for subdomain in problem.subdomains]
    key, *keys = jax.random.split(jax.random.key(settings.seed), len(nets) + 1)
    if settings.start:
        first = jax_nets.load(nets, settings.start)
    else:
        first = [jax_nets.initialise(n, k) for n, k in zip(nets, keys, strict=True)]
    starts = [ravel_pytree(parameters) for parameters in first]

    def model(flat: Flat) -> Fields:
        trees = [unravel(own) for (_, unravel), own in zip(starts, flat, strict=True)]
        return lambda q, points, order: jax_nets.jet(nets[q], trees[q], points, order)

    train = adam if settings.optimizer == "adam" else ssbroyden
    return train(problem, model, [own for own, _ in starts], key, settings)
