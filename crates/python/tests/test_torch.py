"""Surgery on PyTorch's tensors, and the example that trains a network."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from seamline import _torch, surgery

ROWS = torch.from_numpy(np.random.default_rng(0).normal(size=(4, 9)))


def linear_losses(parameters):
    """Losses whose gradients are the rows of `ROWS`."""
    return list(ROWS @ torch.cat([parameter.double().reshape(-1) for parameter in parameters]))


def gradient_of(parameters):
    return torch.cat([parameter.grad.double().reshape(-1) for parameter in parameters])


def new_parameters(*dtypes):
    shapes = [(2, 3), (), (2,)]
    return [
        torch.ones(shape, dtype=dtype, requires_grad=True)
        for shape, dtype in zip(shapes, dtypes or [torch.float64] * 3, strict=True)
    ]


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_a_tensor_gives_the_update_of_its_array_in_its_own_dtype(dtype):
    rows = ROWS.to(dtype)
    expected = torch.from_numpy(surgery.combine(rows.double().numpy())).to(dtype)
    for form in (rows, rows.T.contiguous().T, list(rows), rows.clone().requires_grad_()):
        torch.testing.assert_close(surgery.combine(form), expected)


@pytest.mark.parametrize("method", surgery.METHODS)
def test_the_path_for_other_devices_agrees_with_the_native_one(method, monkeypatch):
    monkeypatch.setattr(_torch, "SLAB_ENTRIES", 8)
    rows = torch.cat([ROWS, torch.zeros(1, 9)])
    native = surgery.Surgeon(method)._native
    updates = _torch.combine_on_devices(native, [rows[:, :4], rows[:, 4:]])
    torch.testing.assert_close(torch.cat(updates), surgery.combine(rows, method))


@pytest.mark.parametrize("method", surgery.METHODS)
def test_backward_adds_the_update_to_the_gradients(method):
    parameters = new_parameters()
    for times in (1, 2):
        surgery.backward(linear_losses(parameters), iter(parameters), method, seed=12)
        torch.testing.assert_close(gradient_of(parameters), times * surgery.combine(ROWS, method))


def test_parameters_may_differ_in_dtype_and_be_listed_twice():
    parameters = new_parameters(torch.float32, torch.float64, torch.float32)
    losses = dict(enumerate(linear_losses(parameters)))
    surgery.backward(losses, parameters + parameters[:1], seed=12)
    torch.testing.assert_close(gradient_of(parameters), surgery.combine(ROWS), atol=1e-5, rtol=0)


def test_the_plain_sum_is_pytorchs_with_frozen_unused_and_sparse_parameters():
    torch.manual_seed(0)
    table = torch.nn.Embedding(4, 3, sparse=True)
    layer = torch.nn.Linear(3, 2)
    layer.bias.requires_grad_(False)
    unused = torch.ones(2, requires_grad=True)
    outputs = layer(table(torch.tensor([1, 3])))
    losses = [outputs[0].square().sum(), outputs[1, :1].exp(), torch.tensor(1.0)]

    parameters = [table.weight, *layer.parameters(), unused]
    surgery.backward(losses, parameters, "sum", retain_graph=True)
    expected = torch.autograd.grad(sum(losses), [table.weight, layer.weight])
    torch.testing.assert_close(table.weight.grad, expected[0].to_dense())
    torch.testing.assert_close(layer.weight.grad, expected[1])
    assert layer.bias.grad is None
    assert unused.grad is None


def test_the_order_is_new_in_each_step_and_follows_pytorchs_seed():
    def steps():
        torch.manual_seed(0)
        for _ in range(8):
            parameters = new_parameters()
            surgery.backward(linear_losses(parameters), parameters)
            yield tuple(gradient_of(parameters).tolist())

    assert len(set(steps())) > 1
    assert list(steps()) == list(steps())


@pytest.mark.parametrize("method", ["sum", "config"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_gradient_that_is_not_finite_is_named_and_changes_nothing(method, dtype):
    weight = torch.zeros(2, dtype=dtype, requires_grad=True)
    with pytest.raises(ValueError, match="gradient 1"):
        surgery.backward([weight.sum(), weight.sqrt().sum()], weight, method)
    assert weight.grad is None


def test_mistakes_in_a_training_loop_are_named():
    weight = torch.ones(2, requires_grad=True)
    other = torch.ones(2, requires_grad=True)
    for losses, parameters, error, message in [
        (weight.sum(), [weight], ValueError, "do not add them up"),
        ([weight * 2], [weight], ValueError, "loss 0: expected one number"),
        ([weight.sum(), 1.0], [weight], TypeError, "loss 1: expected a tensor"),
        ([weight.sum()], iter([]), ValueError, "only once"),
        ([weight.sum()], [("weight", weight)], TypeError, "parameter 0"),
        ([weight.sum()], [weight * 2], ValueError, "keeps no `grad`"),
        ([weight.sum()], [other], ValueError, "no loss depends"),
        ([], [weight], ValueError, "no loss depends"),
    ]:
        with pytest.raises(error, match=message):
            surgery.backward(losses, parameters)
    with pytest.raises(TypeError, match="floating-point"):
        surgery.combine(torch.ones(2, 2, dtype=torch.complex64))
    with pytest.raises(ValueError, match="too large"):
        surgery.combine(torch.full((2, 2), 6e4, dtype=torch.float16), "sum")


def test_the_example_trains_and_ssbroyden_improves_on_adam():
    example = runpy.run_path(Path(__file__).parents[1] / "examples/pinn.py")
    after_adam, after_ssbroyden = example["train"]()
    assert after_adam < 0.2
    assert after_ssbroyden < min(1e-3, after_adam / 10)
