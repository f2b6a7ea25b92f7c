"""Surgery on NumPy's arrays."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from seamline import surgery

PEERS = json.loads((Path(__file__).parents[2] / "surgery/tests/data/peers.json").read_text())
ROWS = np.random.default_rng(0).normal(size=(6, 8))


@pytest.mark.parametrize("case", PEERS["cases"])
def test_updates_are_those_of_torchjd_and_conflictfree(case):
    for method in ("imtl-g", "upgrad", "dualproj", "aligned-mtl"):
        update = surgery.combine(case["gradients"], method)
        np.testing.assert_allclose(update, case["plain"][method], atol=1e-6)
    for method, expected in case["preferring"].items():
        update = surgery.combine(case["gradients"], method, preferences=case["preferences"])
        np.testing.assert_allclose(update, expected, atol=1e-6)


def test_norm_pcgrad_adds_the_projections_at_unit_length():
    # Off each other, (2, 0) is (1, 1) and (-1, 1) is (0, 1).
    expected = np.array([1, 1]) / np.sqrt(2) + [0, 1]
    np.testing.assert_allclose(surgery.combine([[2, 0], [-1, 1]]), expected)


@pytest.mark.parametrize("method", surgery.METHODS)
@pytest.mark.parametrize("length", [5, 400_001])
def test_the_update_is_the_weighted_sum_on_one_thread_and_on_many(method, length):
    rows = np.random.default_rng(1).normal(size=(3, length))
    rows[1] -= rows[0]
    surgeon = surgery.Surgeon(method)
    update = surgeon.combine(rows)
    np.testing.assert_allclose(update, surgeon.weights @ rows, atol=1e-12)
    # The weights depend on the dot products alone, which the Cholesky factor's rows share.
    short = surgery.Surgeon(method)
    short.combine(np.linalg.cholesky(rows @ rows.T))
    np.testing.assert_allclose(surgeon.weights, short.weights, rtol=1e-5)


@pytest.mark.parametrize(
    ("rows", "dtype"),
    [
        (np.asfortranarray(ROWS), np.float64),
        (np.repeat(ROWS, 2, axis=1)[:, ::2], np.float64),
        (ROWS.astype(">f8"), np.float64),
        (np.frombuffer(b"\0" + ROWS.tobytes(), offset=1).reshape(ROWS.shape), np.float64),
        (np.ma.masked_array(ROWS), np.float64),
        (list(ROWS), np.float64),
        (ROWS.astype(np.float32), np.float32),
        (ROWS.astype(np.float16), np.float32),
    ],
)
def test_any_layout_gives_the_same_update(rows, dtype):
    update = surgery.combine(rows)
    assert update.dtype == dtype
    np.testing.assert_allclose(update, surgery.combine(ROWS), atol=1e-2)


def test_a_surgeon_draws_new_orders_and_a_pickled_one_goes_on_alike():
    surgeon = surgery.Surgeon(seed=3)
    first = surgeon.combine(ROWS)
    assert np.array_equal(first, surgery.combine(ROWS, seed=3))
    copy = pickle.loads(pickle.dumps(surgeon))
    second = surgeon.combine(ROWS)
    assert not np.allclose(first, second)
    assert np.array_equal(second, copy.combine(ROWS))


@pytest.mark.parametrize("method", ["sum", "norm-pcgrad"])
@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        (np.ones(3), ValueError, "one row a loss"),
        (np.ones((2, 2, 2)), ValueError, "one row a loss"),
        (np.ones((0, 3)), ValueError, "found 0"),
        (np.ones((10**9, 0)), ValueError, "1024"),
        ([[1, 2], [3]], ValueError, "inhomogeneous"),
        (np.array([[1, 2], [3, np.nan]]), ValueError, "gradient 1"),
        (np.ma.masked_equal([[1.0, 2], [3, 4]], 4), ValueError, "gradient 1"),
        (np.ones((2, 2), complex), TypeError, "complex"),
        ([["1", "2"]], TypeError, "real numbers"),
    ],
)
def test_bad_gradients_raise_ordinary_exceptions(method, rows, error, message):
    with pytest.raises(error, match=message):
        surgery.combine(rows, method)


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="norm-pcgrad"):
        surgery.combine(ROWS, "PCGRAD")
    with pytest.raises(ValueError, match="one for each preference"):
        surgery.combine(ROWS, "config", preferences=[1, 2])
