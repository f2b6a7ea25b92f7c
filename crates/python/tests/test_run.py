"""What a run gives: values, integrals, files and pictures."""

import base64
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot

import seamline
from seamline._formula import BLOCK


def slab_temperature(y):
    return 293.15 + 200 * (np.minimum(y, 0.5) / 1.38 + np.maximum(y - 0.5, 0) / 400)


def test_the_summary_is_ordinary_values(slab_run):
    assert slab_run.verdict == "converged"
    assert slab_run.fields == ["T"]
    assert slab_run.bounds == {"x": (0, 1), "y": (0, 1)}
    assert slab_run.unknowns == {}
    middle = slab_run.outputs["middle"]
    assert middle == {"value": middle.value, "error": middle.error}
    assert float(middle) == pytest.approx(slab_temperature(0.5))
    assert "verdict: converged" in str(slab_run)
    assert slab_run.history["step"].dtype.kind == "i"


def test_arguments_broadcast(slab_run):
    ys = np.linspace(0, 1, 7)
    values = slab_run.eval("T", x=np.linspace(0, 1, 5)[:, None], y=ys)
    assert values.shape == (5, 7)
    np.testing.assert_allclose(values, np.tile(slab_temperature(ys), (5, 1)))
    assert slab_run.eval("T", x=[], y=0.5).shape == (0,)


@pytest.mark.parametrize("y", [0.25, 1, np.float32(0.25), np.array(0.25), np.int8(1)])
def test_one_point_gives_a_float(slab_run, y):
    flux = slab_run.eval("k*T_y", y=y, x=0.5)
    assert isinstance(flux, float)
    assert flux == pytest.approx(200)


def test_many_points_in_any_layout_keep_their_places(slab_run):
    ys = np.random.default_rng(0).random((BLOCK + 3, 2), dtype=np.float32).T[:, ::-1]
    expected = slab_temperature(ys.astype(float))
    np.testing.assert_allclose(slab_run.eval("T", x=0.5, y=ys), expected)


def test_nothing_is_extrapolated(slab_run, rod_run):
    outside = [-0.1, 1.1, np.nan, np.inf, -np.inf, 1e300]
    assert np.isnan(slab_run.eval("T", x=0.5, y=outside)).all()
    assert np.isnan(rod_run.eval("u", x=1, t=outside)).all()
    assert all(np.isnan(slab_run.eval("T", x=x, y=0.5)) for x in outside)
    masked = slab_run.eval("T", x=0.5, y=np.ma.masked_equal([0.5, 1], 1))
    assert np.isnan(masked).tolist() == [False, True]


@pytest.mark.parametrize(
    ("formula", "variables", "error", "message"),
    [
        ("T", {"x": 0.5}, TypeError, "each of x, y; found x"),
        ("T", {"x": 0.5, "y": 0.5, "z": 0}, TypeError, "found x, y, z"),
        ("T", {"x": [0, 1], "y": [0, 0.5, 1]}, ValueError, r"x \(2,\), y \(3,\)"),
        ("T", {"x": "0.5", "y": 0.5}, TypeError, "x: expected real numbers"),
        ("T", {"x": 0.5, "y": [1j]}, TypeError, "y: expected real numbers"),
        ("T", {"x": None, "y": 0.5}, TypeError, "x: expected real numbers"),
        ("sinn(T)", {"x": 0.5, "y": 0.5}, ValueError, "did you mean `sin"),
        ("dn(T)", {"x": 0.5, "y": 0.5}, ValueError, "dn"),
        (3, {"x": 0.5, "y": 0.5}, TypeError, "str"),
    ],
)
def test_a_bad_evaluation_says_why(slab_run, formula, variables, error, message):
    with pytest.raises(error, match=message):
        slab_run.eval(formula, **variables)


def test_integrals_over_faces_subdomains_and_times(slab_run, rod_run):
    assert slab_run.integral("k*dn(T)", over="y == 0") == pytest.approx(-200)
    assert slab_run.integral("k*dn(T)", "y == 0.5", subdomain="glass") == pytest.approx(200)
    conductivity = slab_run.integral("k", over="copper")
    assert (conductivity, conductivity.measure) == pytest.approx((200, 0.5))
    assert conductivity.error < 1e-9
    assert rod_run.integral("u") == pytest.approx(2 / np.e, rel=1e-5)
    assert rod_run.integral("u", time=0) == pytest.approx(2, rel=1e-5)


def test_a_diverging_integral_warns(rod_run):
    with pytest.warns(seamline.UntrustedWarning, match="diverge"):
        rod_run.integral("1/x")


@pytest.mark.parametrize("extent", [{"over": "x == 9"}, {"subdomain": "air"}, {"time": np.nan}])
def test_an_integral_over_nothing_is_refused(rod_run, extent):
    with pytest.raises(ValueError, match=r"x == 9|air|NaN"):
        rod_run.integral("u", **extent)


def test_a_saved_or_pickled_run_has_the_same_bits(slab_run, tmp_path):
    slab_run.save(tmp_path / "runs/slab")
    for copy in (seamline.open(tmp_path / "runs/slab"), pickle.loads(pickle.dumps(slab_run))):
        assert copy.eval("T", x=0.3, y=0.7) == slab_run.eval("T", x=0.3, y=0.7)
        assert copy.outputs == slab_run.outputs
    with pytest.raises(FileExistsError):
        slab_run.save(tmp_path / "runs/slab")


def test_saving_never_replaces_a_file_of_the_user(slab_run, tmp_path):
    mine = tmp_path / "problem.yaml"
    mine.write_text("mine")
    with pytest.raises(FileExistsError):
        slab_run.save(tmp_path, force=True)
    assert mine.read_text() == "mine"

    page = mine.rename(tmp_path / "page.html")
    with pytest.raises(FileExistsError):
        slab_run.report(page)
    assert page.read_text() == "mine"


def test_an_export_is_read_by_numpy(rod_run, tmp_path):
    grid = np.load(rod_run.export(tmp_path / "rod.npz", "u_x", cells=10, times=[0.5]))
    np.testing.assert_allclose(grid["u_x"][:, 0], np.exp(-0.5) * np.cos(grid["x"]), atol=1e-4)
    with pytest.raises(ValueError, match=r"\.vtu"):
        rod_run.export(tmp_path / "rod.png")
    with pytest.raises(ValueError, match="zero"):
        rod_run.export(tmp_path / "rod.csv", cells=0)


def test_a_notebook_gets_the_verdict_and_a_figure_with_text_kept_as_text(slab):
    page = seamline.solve({**slab, "name": "<script>"})._repr_html_()
    assert "verdict: converged" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    figure = base64.b64decode(re.search(r'base64,([^"]+)', page)[1])
    assert ElementTree.fromstring(figure).tag.endswith("svg")


def test_a_plot_is_a_curve_or_a_map_of_the_free_variables(rod_run):
    ax = pyplot.figure().add_subplot()
    assert rod_run.plot("u_x", t=0.5, ax=ax) is ax.figure
    xs, slopes = ax.lines[0].get_data()
    np.testing.assert_allclose(slopes, np.exp(-0.5) * np.cos(xs), atol=1e-4)

    ax = rod_run.plot().axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "t")
    assert ax.collections[0].get_array()[-1].max() == pytest.approx(1 / np.e, rel=1e-4)
    with pytest.raises(ValueError, match="from 0 to 1"):
        rod_run.plot(t=2)
    pyplot.close("all")
