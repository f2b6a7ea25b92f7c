"""Trains one problem by Adam and then L-BFGS, and prints its error against time as JSON."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from time import perf_counter

import deepxde as dde
import numpy as np
import torch

from deepxde_peer.problems import PROBLEMS, Array

# The steps between scores.
INTERVAL = 100


class Curve(dde.callbacks.Callback):  # type: ignore[misc]
    """Records `[seconds, relative L2 error]` on a clock that stops while it scores."""

    def __init__(self, table: Array, dimension: int) -> None:
        super().__init__()
        self.points, self.reference = table[:, :dimension], table[:, dimension:]
        self.records: list[tuple[float, float]] = []
        self.seconds = self.resumed = 0.0
        self.scored_step = 0

    def on_train_begin(self) -> None:
        self.resumed = perf_counter()

    def on_epoch_end(self) -> None:
        step = self.model.train_state.step
        if step in (1, 10) or step >= self.scored_step + INTERVAL:
            self.score()

    def on_train_end(self) -> None:
        if self.model.train_state.step > self.scored_step:
            self.score()

    def score(self) -> None:
        self.seconds += perf_counter() - self.resumed
        error = dde.metrics.l2_relative_error(self.reference, self.model.predict(self.points))
        self.records.append((self.seconds, float(error)))
        self.scored_step = self.model.train_state.step
        self.resumed = perf_counter()


def parse() -> Namespace:
    parser = ArgumentParser(prog="python -m deepxde_peer", description=__doc__)
    parser.add_argument("problem", choices=PROBLEMS)
    parser.add_argument("reference", help="a CSV table with a header: coordinates, then fields")
    parser.add_argument("--adam", type=int, required=True, help="steps of Adam")
    parser.add_argument("--lbfgs", type=int, required=True, help="the cap on steps of L-BFGS")
    parser.add_argument("--seed", type=int, default=12)
    return parser.parse_args()


def train(settings: Namespace) -> dict[str, object]:
    dde.config.set_default_float("float64")
    dde.config.set_random_seed(settings.seed)
    setup = PROBLEMS[settings.problem]()
    model = dde.Model(setup.data, setup.net)
    table = np.loadtxt(settings.reference, delimiter=",", skiprows=1, ndmin=2)
    curve = Curve(table, setup.data.geom.dim)

    model.compile("adam", lr=1e-3, loss_weights=setup.loss_weights)
    model.train(iterations=settings.adam, callbacks=[curve])

    # Callbacks run between stretches of L-BFGS, which keeps its memory from one to the next.
    # A stretch has room for its line searches, so that it ends on its count of steps.
    dde.optimizers.set_LBFGS_options(maxiter=settings.lbfgs)
    dde.optimizers.LBFGS_options.update(iter_per_step=INTERVAL, fun_per_step=3 * INTERVAL)
    model.compile("L-BFGS", loss_weights=setup.loss_weights)
    model.train(callbacks=[curve])

    return {
        "library": f"DeepXDE {dde.__version__} on PyTorch {torch.__version__.split('+')[0]}",
        "threads": torch.get_num_threads(),
        "adam": settings.adam,
        "lbfgs": model.train_state.step - settings.adam,
        "curve": curve.records,
    }


def main() -> None:
    settings = parse()
    # DeepXDE reports its progress on standard output.
    with redirect_stdout(sys.stderr):
        report = train(settings)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
