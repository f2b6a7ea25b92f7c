"""The command line."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from peer.model import Basis

CHUNKS = 10
"""A run is timed in this many parts. The first compiles, so the figure is the others' median."""


@dataclass(frozen=True)
class Settings:
    problem: str
    library: str
    optimizer: str
    surgery: str
    precision: str
    steps: int
    learning_rate: float
    seed: int
    start: Path | None
    width: int | None
    basis: Basis
    grid: int | None
    scattered: int
    square: str
    sine: float | None
    timing_only: bool


def count(text: str) -> int:
    if int(text) < 2:
        raise argparse.ArgumentTypeError(f"expected at least 2, found {text}")
    return int(text)


def parse() -> Settings:
    parser = argparse.ArgumentParser("python -m peer", description="Trains and times a benchmark.")
    add = parser.add_argument
    add("problem", choices=["helmholtz2d", "poisson2d", "poisson3d", "sine-gordon3d"])
    add("--library", choices=["jax", "torch"], default="jax")
    add("--optimizer", choices=["adam", "ssbroyden"], default="adam")
    add("--surgery", choices=["sum", "pcgrad", "norm-pcgrad", "config"], default="norm-pcgrad")
    add("--precision", choices=["f32", "f64"], default="f32")
    add("--steps", type=count, default=500, help=f"a multiple of {CHUNKS}")
    add("--learning-rate", type=float, default=5e-4)
    add("--seed", type=int, default=12)
    add("--start", type=Path, help="a run folder of Seamline's with the first weights")
    add("--width", type=count, help="of every tanh layer, and the rank")
    add("--basis", choices=get_args(Basis), default="tanh", help="other than tanh: FEKAN bodies")
    add("--grid", type=count, help="points an axis in every grid")
    add("--scattered", type=count, default=5312, help="helmholtz2d: points around the square")
    add("--square", choices=["spinn", "mspinn", "pinn"], default="spinn", help="helmholtz2d only")
    add("--sine", type=float, help="helmholtz2d: the scale of a sine first layer")
    add("--timing-only", action="store_true", help="do not compute errors")
    settings = Settings(**vars(parser.parse_args()))

    def changed(*names: str) -> bool:
        return any(getattr(settings, name) != parser.get_default(name) for name in names)

    if settings.steps % CHUNKS:
        parser.error(f"--steps must be a multiple of {CHUNKS}, found {settings.steps}")
    if settings.problem != "helmholtz2d" and changed("scattered", "square", "sine"):
        parser.error("--scattered, --square and --sine apply to helmholtz2d only")
    if changed("start") and changed("library", "basis", "sine"):
        parser.error("--start applies to plain tanh networks in JAX only")
    if changed("basis") and changed("width", "sine"):
        parser.error("--width and --sine apply to tanh networks only")
    if changed("optimizer") and (settings.precision != "f64" or settings.square == "mspinn"):
        parser.error("SSBroyden needs --precision f64 and points that are not redrawn")
    if changed("library") and changed("optimizer", "surgery", "basis", "square", "sine"):
        parser.error("the PyTorch peer runs Adam with Norm-PCGrad on the default tanh networks")
    return settings
