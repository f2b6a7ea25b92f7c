"""SSBroyden as a method of `scipy.optimize.minimize`."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize
from scipy.optimize import rosen, rosen_der

import seamline

minimize = partial(optimize.minimize, method=seamline.optimize.ssbroyden)
START = [-1.2, 1, -1.2, 1, 2]


def test_it_finds_the_minimum_and_counts_its_evaluations():
    points = []

    def shifted(x, shift):
        points.append(x)
        return rosen(x - shift), rosen_der(x - shift)

    result = minimize(shifted, np.array(START) + 2, args=(2,), jac=True, tol=1e-10)
    assert (result.success, result.status) == (True, 0)
    np.testing.assert_allclose(result.x, 3, atol=1e-8)
    assert np.abs(result.jac).max() <= 1e-10
    assert result.fun == rosen(result.x - 2)
    assert result.nit < result.nfev == len(points)


def test_the_gradient_may_be_separate_or_missing():
    np.testing.assert_allclose(minimize(rosen, START, jac=rosen_der).x, 1, atol=1e-4)
    np.testing.assert_allclose(minimize(lambda x: (x - 2) ** 2, 0).x, [2], atol=1e-5)


def test_the_cap_on_iterations_is_no_success():
    result = minimize(rosen, START, jac=rosen_der, options={"maxiter": 3})
    assert (result.success, result.status, result.nit) == (False, 1, 3)


def test_both_kinds_of_callback_see_each_iteration_and_can_stop():
    points = []
    result = minimize(rosen, START, jac=rosen_der, callback=points.append)
    assert len(points) == result.nit
    assert np.array_equal(points[-1], result.x)

    def stop(intermediate_result):
        if intermediate_result.fun < 10:
            raise StopIteration

    result = minimize(rosen, START, jac=rosen_der, callback=stop)
    assert (result.success, result.status) == (False, 99)
    assert 0.1 < result.fun < 10


def test_a_start_that_is_not_finite_is_no_success():
    assert not minimize(lambda x: (np.nan, x), [1.0], jac=True).success


def test_the_objectives_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        minimize(lambda x: 1 / 0, START, jac=rosen_der)


def test_what_it_cannot_do_is_refused():
    with pytest.raises(ValueError, match="no bounds"):
        minimize(rosen, START, bounds=[(0, 1)] * 5)
    with pytest.raises(ValueError, match="no bounds or constraints"):
        minimize(rosen, START, constraints={"type": "eq", "fun": sum})
    with pytest.raises(ValueError, match="5 entries, found 2"):
        minimize(rosen, START, jac=lambda x: x[:2])
    with pytest.raises(ValueError, match="one number"):
        minimize(lambda x: x, START, jac=rosen_der)
    with pytest.raises(MemoryError):
        minimize(rosen, np.zeros(10**7), jac=rosen_der)
    with pytest.warns(optimize.OptimizeWarning, match="ftol"):
        minimize(rosen, START, jac=rosen_der, options={"ftol": 1e-3})
