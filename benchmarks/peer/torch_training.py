"""Adam with Norm-PCGrad in eager PyTorch: one forward pass, and a backward pass a term."""

import torch
from torch import Tensor

from peer.model import Fields, Library, Pooled, Problem, Training
from peer.settings import CHUNKS, Settings
from peer.torch_nets import Network


def library(settings: Settings) -> Library:
    dtype = torch.float64 if settings.precision == "f64" else torch.float32
    torch.set_default_dtype(dtype)
    name = f"PyTorch {torch.__version__.partition('+')[0]}"
    return Library(name, lambda array: torch.tensor(array, dtype=dtype), torch.sin, torch.cat)


def norm_pcgrad(rows: Tensor) -> Tensor:
    projected, squares = rows, rows.square().sum(1) + 1e-30
    for j in torch.randperm(len(rows)).tolist():
        overlap = (projected @ rows[j]).clamp_(max=0)
        overlap[j] = 0
        projected = torch.addr(projected, overlap / squares[j], rows[j], alpha=-1)
    return torch.nn.functional.normalize(projected).sum(0)


def prepare(problem: Problem, settings: Settings) -> Training:
    torch.manual_seed(settings.seed)
    networks = [Network(subdomain.net) for subdomain in problem.subdomains]
    optimizer = torch.optim.Adam([n.flat for n in networks], settings.learning_rate, fused=True)

    def current_fields() -> Fields:
        for network in networks:
            network.begin_step()
        return lambda q, points, order: networks[q].jet(points, order)

    def step() -> None:
        fields = current_fields()
        for network, subdomain in zip(networks, problem.subdomains, strict=True):
            rows = []
            for term in subdomain.terms:
                assert not isinstance(term, Pooled), "the command line refuses mSPINN"
                rows += torch.autograd.grad(term(fields), network.flat, retain_graph=True)
            network.flat.grad = norm_pcgrad(torch.stack(rows))
        optimizer.step()

    def advance(_: int) -> None:
        for _ in range(settings.steps // CHUNKS):
            step()

    def final_fields() -> Fields:
        torch.set_grad_enabled(False)
        return current_fields()

    return Training(sum(len(n.flat) for n in networks), advance, final_fields)
