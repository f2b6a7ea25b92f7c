"""Networks in JAX, differentiated in forward mode as the paper describes its own code."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import jax
import jax.numpy as jnp
from jax import Array

from peer.model import Jet, Net, Points, separable_jet

Layers: TypeAlias = list[tuple[Array, Array]]
Parameters: TypeAlias = list[Layers]
"""The bodies of a separable network, or the one body of a dense network."""

BASIS_SIZES = {"chebyshev": 2, "rbf": 5}


def initialise(net: Net, key: Array) -> Parameters:
    keys = jax.random.split(key, net.dimension) if net.separable else [key]
    return [initialise_body(net, body_key) for body_key in keys]


def initialise_body(net: Net, key: Array) -> Layers:
    def weights(key: Array, inputs: int, outputs: int) -> Array:
        if net.basis == "tanh":
            return jax.nn.initializers.glorot_normal()(key, (inputs, outputs))
        rows = inputs * BASIS_SIZES[net.basis]
        return jax.random.normal(key, (rows, outputs)) / jnp.sqrt(rows)

    keys = jax.random.split(key, len(net.sizes) - 1)
    shapes = zip(keys, pairwise(net.sizes), strict=True)
    return [(weights(k, inputs, outputs), jnp.zeros(outputs)) for k, (inputs, outputs) in shapes]


def load(nets: list[Net], folder: Path) -> list[Parameters]:
    """The tanh networks of a Seamline run that had the same sizes and `scaling: none`."""
    # The kit of `cargo xtask gpu-check` has no safetensors, and never comes here.
    from safetensors.numpy import load_file

    stored = load_file(folder / "weights.safetensors")
    return [unpack(net, jnp.asarray(stored[f"network.{q}"])) for q, net in enumerate(nets)]


def unpack(net: Net, flat: Array) -> Parameters:
    """Seamline lists body after body, and in each layer a row of weights an output, then biases."""
    bodies = net.dimension if net.separable else 1
    expected = bodies * sum((inputs + 1) * outputs for inputs, outputs in pairwise(net.sizes))
    if flat.size != expected:
        raise SystemExit(f"--start: expected {expected} parameters a network, found {flat.size}")

    def body(rest: Array) -> Layers:
        layers = []
        for inputs, outputs in pairwise(net.sizes):
            weights, biases, rest = jnp.split(rest, [inputs * outputs, (inputs + 1) * outputs])
            layers.append((weights.reshape(outputs, inputs).T, biases))
        return layers

    return [body(own) for own in jnp.split(flat, bodies)]


def mlp(net: Net, layers: Layers, x: Array) -> Array:
    """Tanh layers. With `sine`, the first is sines and cosines at that multiple of its weights."""
    for i, (w, b) in enumerate(layers[:-1]):
        if net.sine and i == 0:
            x = jnp.sin(net.sine * (x @ w) + b + jnp.arange(b.size) * jnp.pi / 2)
        else:
            x = jnp.tanh(x @ w + b)
    return x @ layers[-1][0] + layers[-1][1]


def fekan(net: Net, layers: Layers, x: Array) -> Array:
    """Fourier features, then KAN layers, each one matrix product over its basis functions."""
    angles = x * jnp.array([jnp.pi, 2 * jnp.pi])
    x = jnp.concatenate([x, jnp.sin(angles), jnp.cos(angles)], 1)
    for w, b in layers:
        if net.basis == "chebyshev":
            t = jnp.tanh(x)
            lifted = jnp.concatenate([t, 2 * t * t - 1], 1)
        else:
            centres = jnp.linspace(-2, 2, BASIS_SIZES["rbf"])
            lifted = jnp.exp(-((x[:, None, :] - centres[:, None]) ** 2) / 2).reshape(len(x), -1)
        x = lifted @ w + b
    return x


def along(f: Callable[[Array], Array], x: Array, direction: Array) -> tuple[Array, Array, Array]:
    """f, and its first and second derivatives in one direction."""

    def first(y: Array) -> tuple[Array, ...]:
        return jax.jvp(f, (y,), (direction,))

    (value, slope), (_, curvature) = jax.jvp(first, (x,), (direction,))
    return value, slope, curvature


def jet(net: Net, parameters: Parameters, points: Points, order: int) -> Jet:
    """Both derivatives are always traced: the compiler drops what a term does not use."""
    bodies = [partial(mlp if net.basis == "tanh" else fekan, net, p) for p in parameters]
    if net.separable:
        columns = [axis[:, None] for axis in points]
        tables = [along(f, x, jnp.ones_like(x)) for f, x in zip(bodies, columns, strict=True)]
        return separable_jet(tables, order, jnp.einsum)

    x = jnp.asarray(points)
    directions = [jnp.broadcast_to(unit, x.shape) for unit in jnp.eye(net.dimension)]
    by_axis = [along(lambda y: bodies[0](y)[:, 0], x, direction) for direction in directions]
    values, slopes, curvatures = zip(*by_axis, strict=True)
    return Jet(values[0], slopes, sum(curvatures))
