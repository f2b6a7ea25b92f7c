"""Solves partial differential equations to a measured error.

>>> import seamline
>>> run = seamline.solve("two-layer-slab")
>>> run.verdict
'converged'

`seamline.surgery` has gradient surgery for NumPy and PyTorch, and `seamline.optimize` has
SSBroyden for SciPy.
"""

from seamline import optimize, surgery
from seamline._native import VERSION, ProblemError
from seamline._numbers import Integral, Output
from seamline._run import Optimum, Run, UntrustedWarning
from seamline._solve import Interrupted, ProblemWarning, open, resume, solve

__version__ = VERSION

__all__ = [
    "Integral",
    "Interrupted",
    "Optimum",
    "Output",
    "ProblemError",
    "ProblemWarning",
    "Run",
    "UntrustedWarning",
    "open",
    "optimize",
    "resume",
    "solve",
    "surgery",
]
