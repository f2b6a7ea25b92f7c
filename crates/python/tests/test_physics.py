"""Modes, vector and complex fields, and functions from tables, as Python's objects."""

import pickle

import numpy as np
import pytest

import seamline

XS = np.linspace(0, 1, 9)
LINE = {"coordinates": ["x"], "domain": {"box": {"x": [0, 1]}}}


def test_eigenvalues_are_an_array_and_each_mode_is_a_run():
    string = {
        **LINE,
        "eigenvalue": {"name": "lam", "count": 3},
        "equations": ["-u_xx = lam*u"],
        "boundary": [{"condition": "u = 0"}],
    }
    run = seamline.solve(string)
    exact = (np.pi * np.array([1, 2, 3])) ** 2
    np.testing.assert_allclose(run.eigenvalues, exact, rtol=1e-6)
    assert (run.eigenvalue_errors < 1e-2).all()
    for second in (run.mode(2), pickle.loads(pickle.dumps(run.mode(2)))):
        shape = second.eval("u", x=XS) / second.eval("u", x=0.25)
        np.testing.assert_allclose(shape, np.sin(2 * np.pi * XS), atol=1e-5)
        assert second.eval("lam", x=0.5) == run.eigenvalues[1]
    for number in (-1, 0, 4):
        with pytest.raises(ValueError, match="mode"):
            run.mode(number)


def test_a_run_with_no_eigenvalue_has_no_modes(slab_run):
    assert slab_run.eigenvalues.shape == (0,)
    with pytest.raises(ValueError, match="eigenvalue"):
        slab_run.mode(1)
