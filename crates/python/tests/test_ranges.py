"""A fin whose length and cooling range, against its closed form."""

import pickle

import numpy as np
import pytest

import seamline


@pytest.fixture(scope="module")
def fin():
    problem = {
        "coordinates": ["x"],
        "fields": ["T"],
        "ranges": {"L": [1, 2], "h": {"from": 1, "to": 4, "scale": "log"}},
        "domain": {"box": {"x": [0, "L"]}},
        "equations": ["T_xx = h*T"],
        "boundary": [{"where": "x == 0", "condition": "T = 1"}, {"condition": "dn(T) = 0"}],
        "outputs": {"heat": {"integral": "dn(T)", "over": "x == 0"}},
    }
    return seamline.solve(problem)


def temperature(x, length, h):
    return np.cosh(np.sqrt(h) * (length - x)) / np.cosh(np.sqrt(h) * length)


def heat(length, h):
    return np.sqrt(h) * np.tanh(np.sqrt(h) * length)


def test_ranges_broadcast_like_coordinates(fin):
    assert fin.ranges == {"L": (1, 2), "h": (1, 4)}
    x = np.linspace(0, 1, 5)[:, None, None]
    length = np.array([1, 1.3, 2])[:, None]
    h = np.array([1, 3.3])
    assert fin.eval("T", x=x, L=length, h=h) == pytest.approx(temperature(x, length, h), abs=1e-5)
    assert fin.eval("T", x=1.5, L=1.7, h=2) == pytest.approx(temperature(1.5, 1.7, 2), abs=1e-5)
    assert np.isnan(fin.eval("T", x=[1.5, 0.5], L=1.2, h=[2, 5])).all()
    slope = (temperature(1, 1.5, 2.001) - temperature(1, 1.5, 1.999)) / 0.002
    assert fin.eval("diff(T, h)", x=1, L=1.5, h=2) == pytest.approx(slope, rel=1e-3)
    with pytest.raises(TypeError, match="x, L, h; found x"):
        fin.eval("T", x=0.5)


def test_outputs_broadcast_over_the_ranges(fin):
    length = np.linspace(1, 2, 4)[:, None]
    h = np.array([1, 2, 4])
    assert fin.output("heat/L", h=h, L=length) == pytest.approx(heat(length, h) / length, rel=1e-4)
    assert np.isnan(fin.output("heat", L=3, h=2))
    with pytest.raises(ValueError, match="colder"):
        fin.output("colder", L=1, h=2)


def test_a_run_at_fixed_values_is_an_ordinary_one(fin, tmp_path):
    fixed = pickle.loads(pickle.dumps(fin.at(h=3, L=1.25)))
    assert fixed.ranges == {} and fixed.bounds == {"x": (0, 1.25)}
    assert abs(fixed.outputs["heat"].value - heat(1.25, 3)) <= fixed.outputs["heat"].error < 1e-3
    assert fixed.integral("h*T") == pytest.approx(heat(1.25, 3), rel=1e-4)
    assert fixed.eval("T", x=1) == pytest.approx(temperature(1, 1.25, 3), abs=1e-5)
    assert fixed.export(tmp_path / "fin.csv").exists()
    fixed.report(tmp_path / "fin.html")


def test_what_needs_fixed_values_says_so(fin, slab_run):
    with pytest.raises(ValueError, match=r"run\.at\(L="):
        fin.integral("T")
    with pytest.raises(TypeError, match="L, h; found h"):
        fin.at(h=2)
    with pytest.raises(ValueError, match="from 1 to 4"):
        fin.at(L=1, h=5)
    with pytest.raises(ValueError, match="ranges"):
        slab_run.at(h=1)


def test_a_plot_names_the_values(fin):
    assert fin.plot(L=2).axes[0].get_title() == "T at L = 2, h = 2"
    assert "<img" in fin._repr_html_()


def test_an_optimum_is_confirmed_by_a_fresh_solve(fin):
    best = fin.optimize(minimize="L", subject_to="heat >= 0.9", at={"h": 1})
    assert best.verdict == "confirmed"
    assert best.values == pytest.approx({"L": np.arctanh(0.9), "h": 1}, rel=1e-3)
    assert best.run.outputs["heat"].value == pytest.approx(0.9, rel=1e-3)
    with pytest.raises(TypeError, match="one of"):
        fin.optimize()
