"""Prints crates/surgery/tests/data/peers.json: `python -m surgery_peer.references`."""

import json
from importlib.metadata import version

import torch
from conflictfree.grad_operator import ConFIG_update
from conflictfree.momentum_operator import PseudoMomentumOperator
from torchjd import aggregation
from torchjd.linalg import QuadprogProjector

# TorchJD's defaults stop MGDA early and regularise the projections. These make it solve each
# problem as its paper states it.
EXACT = QuadprogProjector(reg_eps=1e-14)
MGDA = aggregation.MGDA(epsilon=1e-14, max_iters=5000)


class FixedWeights:
    """A weight model for conflictfree."""

    def __init__(self, weights: torch.Tensor) -> None:
        self.weights = weights

    def get_weights(self, **_: object) -> torch.Tensor:
        return self.weights


def gradients(count: int, length: int) -> torch.Tensor:
    scales = 10 ** torch.empty(count, 1).uniform_(-0.4, 0.4)
    return (scales * torch.randn(count, length)).round(decimals=3)


def digits(vector: torch.Tensor) -> list[float]:
    return [float(f"{entry:.12g}") for entry in vector.tolist()]


def combined(count: int, length: int) -> dict[str, object]:
    rows = gradients(count, length)
    preferences = torch.empty(count).uniform_(0.2, 2.0).round(decimals=2)
    plain = {
        "imtl-g": aggregation.IMTLG(),
        "mgda": MGDA,
        "upgrad": aggregation.UPGrad(projector=EXACT),
        "dualproj": aggregation.DualProj(projector=EXACT),
        "cagrad": aggregation.CAGrad(c=0.5),
        "aligned-mtl": aggregation.AlignedMTL(),
    }
    preferring = {
        "config": lambda rows: ConFIG_update(rows, FixedWeights(preferences)),
        "upgrad": aggregation.UPGrad(preferences, EXACT),
        "dualproj": aggregation.DualProj(preferences, EXACT),
        "aligned-mtl": aggregation.AlignedMTL(preferences),
    }
    assert torch.allclose(preferring["config"](rows), aggregation.ConFIG(preferences)(rows))
    return {
        "gradients": rows.tolist(),
        "preferences": preferences.tolist(),
        "plain": {name: digits(combine(rows)) for name, combine in plain.items()},
        "preferring": {name: digits(combine(rows)) for name, combine in preferring.items()},
        "cagrad_2": digits(aggregation.CAGrad(c=2.0)(rows)),
    }


def momentum_steps() -> list[dict[str, object]]:
    operator = PseudoMomentumOperator(3)
    terms = [0, 1, 1, 2, 0, 1, 2, 2, 0, 1]
    return [
        {
            "term": term,
            "gradient": gradient.tolist(),
            "update": digits(operator.calculate_gradient(term, gradient)),
        }
        for term, gradient in zip(terms, gradients(len(terms), 4), strict=True)
    ]


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    source = (
        f"Printed by benchmarks/surgery_peer/references.py in float64. ConFIG and M-ConFIG are from"
        f" conflictfree {version('conflictfree')}, and the rest from TorchJD {version('torchjd')}."
    )
    cases = [combined(*shape) for shape in [(2, 2), (2, 3), (3, 3), (3, 5), (4, 6), (6, 8)]]
    print(f'{{"source": {json.dumps(source)}', end="")
    for key, items in {"cases": cases, "momentum": momentum_steps()}.items():
        print(f',\n"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "]", end="")
    print("}")


if __name__ == "__main__":
    main()
