"""Modes, vector and complex fields, and functions from tables, as Python's objects."""

import pickle

import numpy as np
import pandas as pd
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


def test_vectors_and_matrices_add_axes():
    shear = {
        "coordinates": ["x", "y"],
        "domain": {"box": {"x": [0, 1], "y": [0, 1]}},
        "fields": {"u": "vector"},
        "equations": ["lap(u) = 0"],
        "boundary": [{"condition": "u = [x + 2*y, 3*x + 4*y]"}],
    }
    run = seamline.solve(shear)
    np.testing.assert_allclose(run.eval("u", x=XS, y=1), np.c_[XS + 2, 3 * XS + 4])
    np.testing.assert_allclose(run.eval("grad(u)", x=0.5, y=0.5), [[1, 2], [3, 4]])
    assert run.eval("grad(u)", x=XS[:, None], y=XS[:3]).shape == (9, 3, 2, 2)
    assert run.eval("u", x=[], y=0).shape == (0, 2)
    with pytest.raises(ValueError, match="component"):
        run.plot("u")


def test_complex_arrays_go_in_and_come_out():
    wave = {
        **LINE,
        "fields": {"psi": "complex"},
        "equations": ["psi_xx + psi = 0"],
        "boundary": [{"condition": "psi = exp(i*x)"}],
        "reference": {"x": XS, "psi": np.exp(1j * XS)},
    }
    run = seamline.solve(wave)
    assert run.summary["relative_l2"]["domain"] < 1e-6
    np.testing.assert_allclose(run.eval("psi", x=XS), np.exp(1j * XS), atol=1e-6)
    assert run.eval("psi_x", x=0) == pytest.approx(1j, abs=1e-5)
    assert run.eval("imag(psi)", x=XS).dtype == np.float64


CONDUCTIVITY = {"u": XS, "k": 1 + 2 * XS}
ROD = {
    **LINE,
    "equations": ["diff(k(u)*u_x, x) = 0"],
    "boundary": [{"condition": "u = x"}],
}


@pytest.mark.parametrize(
    "table",
    [
        CONDUCTIVITY,
        pd.DataFrame(CONDUCTIVITY).set_index("u"),
        {"table": CONDUCTIVITY, "interpolation": "smooth"},
    ],
)
def test_a_function_comes_from_arrays(table):
    run = seamline.solve({**ROD, "functions": {"k": table}})
    # u + u^2 is linear in x.
    np.testing.assert_allclose(run.eval("u", x=XS), np.sqrt(0.25 + 2 * XS) - 0.5, atol=1e-5)


def test_a_function_whose_own_column_is_not_the_last_is_refused():
    with pytest.raises(seamline.ProblemError, match="last"):
        seamline.solve({**ROD, "functions": {"k": {"k": XS, "u": XS**2}}})
