"""The problems that the tests share. Each has a closed form."""

import os
from typing import Any

import pytest

import seamline

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture
def slab() -> dict[str, Any]:
    """Glass under copper. A heat flux of 200 crosses both."""
    return make_slab()


@pytest.fixture(scope="session")
def slab_run() -> seamline.Run:
    return seamline.solve(make_slab())


@pytest.fixture(scope="session")
def rod_run() -> seamline.Run:
    """`u = exp(-t) sin(x)`."""
    problem = {
        "coordinates": ["x"],
        "time": {"t": [0, 1]},
        "domain": {"box": {"x": [0, "pi"]}},
        "equations": ["u_t = u_xx"],
        "boundary": [{"condition": "u = 0"}],
        "initial": ["u = sin(x)"],
    }
    return seamline.solve(problem)


@pytest.fixture
def decay() -> dict[str, Any]:
    """`u = 3 exp(-rate t)`, with the rate left to `data`."""
    return {
        "time": {"t": [0, 2]},
        "unknowns": {"rate": {"start": 1, "min": 0}},
        "equations": ["u_t = -rate*u"],
        "initial": ["u = 3"],
    }


@pytest.fixture
def endless() -> dict[str, Any]:
    """A small network that trains until it is stopped."""
    return {
        "extends": "robin",
        "net": {"kind": "dense", "hidden": [8]},
        "training": {"phases": [{"optimizer": "adam", "steps": 10**9}]},
    }


def make_slab() -> dict[str, Any]:
    return {
        "name": "slab",
        "coordinates": ["x", "y"],
        "fields": ["T"],
        "subdomains": {
            "glass": {"shape": {"box": {"x": [0, 1], "y": [0, 0.5]}}, "parameters": {"k": 1.38}},
            "copper": {"shape": {"box": {"x": [0, 1], "y": [0.5, 1]}}, "parameters": {"k": 400}},
        },
        "equations": ["div(k*grad(T)) = 0"],
        "boundary": [
            {"where": "y == 0", "condition": "T = 293.15"},
            {"where": "y == 1", "condition": "k*dn(T) = 200"},
            {"condition": "dn(T) = 0"},
        ],
        "outputs": {"middle": {"value": "T", "at": [0.5, 0.5]}},
    }
