"""The self-scaled Broyden method, for `scipy.optimize.minimize`."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seamline import _native
from seamline._arrays import real_array

__all__ = ["ssbroyden"]

# The defaults of SciPy's BFGS.
GRADIENT_TOLERANCE = 1e-5
ITERATIONS_PER_VARIABLE = 200


def ssbroyden(
    fun: Callable[..., Any],
    x0: ArrayLike,
    args: tuple[Any, ...] = (),
    jac: Callable[..., ArrayLike] | bool | None = None,
    callback: Callable[..., object] | None = None,
    *,
    gtol: float | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    disp: bool = False,
    bounds: Any = None,
    constraints: Any = (),
    **unused: Any,
) -> Any:
    """Minimises without bounds: `minimize(f, x0, jac=True, method=seamline.optimize.ssbroyden)`.

    The method keeps a dense inverse Hessian, so its memory grows as the square of `len(x0)`.
    The arguments and the `OptimizeResult` are those of SciPy's BFGS, but for `hess_inv`.
    Without `jac`, the gradient is a forward difference.

    Args:
        gtol: Stops once no entry of the gradient exceeds this. By default `tol`, or else 1e-5.
        maxiter: The most iterations; by default 200 for each variable.
        disp: Prints why it stopped.
    """
    from scipy.optimize import OptimizeResult, OptimizeWarning

    if bounds is not None or constraints:
        raise ValueError("ssbroyden takes no bounds or constraints")
    if ignored := [name for name, value in unused.items() if value is not None]:
        warnings.warn(f"ssbroyden ignores {', '.join(ignored)}", OptimizeWarning, stacklevel=3)
    start = np.array(real_array(x0, "x0"), dtype=np.float64, ndmin=1)
    if start.ndim != 1:
        raise ValueError(f"x0: expected one dimension, found the shape {start.shape}")
    if gtol is None:
        gtol = GRADIENT_TOLERANCE if tol is None else tol
    if maxiter is None:
        maxiter = ITERATIONS_PER_VARIABLE * len(start)
    if not 0 <= maxiter < math.inf:
        raise ValueError(f"maxiter: expected a finite number from 0 up, found {maxiter}")

    objective = _Objective(fun, jac, args)
    found = _native.ssbroyden(objective, start, gtol, int(maxiter), _stopper(callback))
    result = OptimizeResult(
        found, success=found["status"] == 0, nfev=objective.values, njev=objective.gradients
    )
    if disp:
        print(f"{result.message}: the value is {result.fun:g} after {result.nit} iterations")
    return result


class _Objective:
    """The user's functions as one that gives a value and a gradient. It counts both."""

    def __init__(
        self,
        fun: Callable[..., Any],
        jac: Callable[..., ArrayLike] | bool | None,
        args: tuple[Any, ...],
    ) -> None:
        self.fun = fun
        self.jac = jac
        self.args = args
        self.values = 0
        self.gradients = 0

    def __call__(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        self.gradients += 1
        if self.jac is True:
            value, gradient = self.call_fun(x)
        elif callable(self.jac):
            value = self.call_fun(x)
            gradient = self.jac(x, *self.args)
        else:
            from scipy.optimize import approx_fprime

            value = self.call_fun(x)
            gradient = approx_fprime(x, self.call_fun)
        values = real_array(value, "the objective")
        if values.size != 1:
            raise ValueError(f"the objective: expected one number, found the shape {values.shape}")
        return float(values.item()), real_array(gradient, "the gradient").astype(np.float64).ravel()

    def call_fun(self, x: NDArray[np.float64]) -> Any:
        self.values += 1
        # The function may change its argument.
        return self.fun(x.copy(), *self.args)


def _stopper(
    callback: Callable[..., object] | None,
) -> Callable[[NDArray[np.float64], float], bool]:
    """Calls back in either of SciPy's two ways, and says whether `StopIteration` was raised."""
    import inspect

    from scipy.optimize import OptimizeResult

    if callback is None:
        return lambda x, value: False
    try:
        takes_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}
    except ValueError:
        # Some built-in functions have no signature.
        takes_result = False

    def should_stop(x: NDArray[np.float64], value: float) -> bool:
        try:
            if takes_result:
                callback(intermediate_result=OptimizeResult(x=x, fun=value))
            else:
                callback(x)
        except StopIteration:
            return True
        return False

    return should_stop
