"""Tanh networks in eager PyTorch, with derivatives in x carried forward by hand.

Eager code pays for every operation and has no compiler to drop or share any, so it computes
only the derivatives that a term asks for, and runs each body once a step.
"""

from itertools import pairwise
from typing import TypeAlias

import torch
from torch import Tensor

from peer.model import Jet, Net, Points, separable_jet

Layers: TypeAlias = list[tuple[Tensor, Tensor]]


def values(layers: Layers, x: Tensor) -> Tensor:
    for w, b in layers[:-1]:
        x = torch.addmm(b, x, w).tanh()
    return torch.addmm(layers[-1][1], x, layers[-1][0])


def derivatives(layers: Layers, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The value (n, out), the gradient (dimension, n, out) and the Laplacian (n, out)."""
    (w, b), *rest = layers
    z, gradient, laplacian = torch.addmm(b, x, w), w[:, None, :], None
    for w, b in rest:
        t = z.tanh()
        slope, bend = 1 - t * t, -2 * t * gradient.square().sum(0)
        laplacian = (slope * (bend if laplacian is None else laplacian + bend)) @ w
        z, gradient = torch.addmm(b, t, w), (slope * gradient) @ w
    return z, gradient, laplacian


class Network:
    """One subdomain's parameters as a flat leaf, and what has been computed from them."""

    def __init__(self, net: Net) -> None:
        self.net = net
        bodies = net.dimension if net.separable else 1
        start = []
        for inputs, outputs in list(pairwise(net.sizes)) * bodies:
            weights = torch.nn.init.xavier_normal_(torch.empty(inputs, outputs))
            start += [weights.ravel(), torch.zeros(outputs)]
        self.lengths = [len(part) for part in start]
        self.flat = torch.cat(start).requires_grad_()
        # Every axis vector that a body has been asked for, by identity.
        self.axes: list[dict[int, Tensor]] = [{} for _ in range(bodies)]
        self.begin_step()

    def begin_step(self) -> None:
        parts = self.flat.split(self.lengths)
        layers = [(w.view(-1, len(b)), b) for w, b in zip(parts[::2], parts[1::2], strict=True)]
        depth = len(self.net.sizes) - 1
        self.bodies = [layers[i : i + depth] for i in range(0, len(layers), depth)]
        self.tables: dict[tuple[int, int], tuple[Tensor, ...]] = {}
        self.jets: dict[tuple[int, int], tuple[Points, Jet]] = {}

    def table(self, body: int, vector: Tensor) -> tuple[Tensor, ...]:
        """A body's value and two derivatives on `vector`, from one pass over all its vectors."""
        if (body, id(vector)) not in self.tables:
            known = self.axes[body]
            known[id(vector)] = vector
            x, lengths = torch.cat(list(known.values())), [len(v) for v in known.values()]
            value, gradient, curvature = derivatives(self.bodies[body], x[:, None])
            pieces = (channel.split(lengths) for channel in (value, gradient[0], curvature))
            for identity, *table in zip(known, *pieces, strict=True):
                self.tables[body, identity] = tuple(table)
        return self.tables[body, id(vector)]

    def jet(self, points: Points, order: int) -> Jet:
        """Remembered for the step, since both sides of an interface ask for it."""
        if (id(points), order) not in self.jets:
            self.jets[id(points), order] = points, self.compute_jet(points, order)
        return self.jets[id(points), order][1]

    def compute_jet(self, points: Points, order: int) -> Jet:
        if self.net.separable:
            tables = [self.table(body, vector) for body, vector in enumerate(points)]
            return separable_jet(tables, order, torch.einsum)
        if order == 0:
            return Jet(values(self.bodies[0], points).squeeze(-1))
        return Jet(*(channel.squeeze(-1) for channel in derivatives(self.bodies[0], points)))
