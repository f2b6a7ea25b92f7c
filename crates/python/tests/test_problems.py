"""Problems as dicts, files and names, with tables from arrays and data frames."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seamline

TIMES = np.linspace(0.1, 2, 12)
READINGS = 3 * np.exp(-0.5 * TIMES)
COLUMNS = {"t": TIMES, "u": READINGS}


def test_a_name_and_a_file_give_what_the_dict_gives(slab_run, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: two-layer-slab\n")
    for problem in ("two-layer-slab", path, str(path), {"extends": path}):
        run = seamline.solve(problem)
        assert run.eval("T", x=0.5, y=1) == pytest.approx(slab_run.eval("T", x=0.5, y=1))


def test_numpy_values_tuples_and_fractions_are_numbers(slab):
    slab["subdomains"]["glass"] = {
        "shape": {"box": {"x": np.array([0, 1]), "y": (np.int32(0), Fraction(1, 2))}},
        "parameters": {"k": np.float32(2)},
    }
    assert seamline.solve(slab).outputs["middle"].value == pytest.approx(293.15 + 50)


def test_none_removes_a_key_of_what_is_extended():
    assert "relative_l2" in seamline.solve("robin").summary
    assert "relative_l2" not in seamline.solve({"extends": "robin", "reference": None}).summary


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        [COLUMNS],
        {"table": COLUMNS, "noise": 0.1},
        [{"table": {**COLUMNS, "sigma": 0.1}, "noise": "sigma"}],
        {"t": list(TIMES), "u": tuple(READINGS)},
        {"t": TIMES.reshape(3, 4), "u": READINGS.reshape(3, 4)},
        np.rec.fromarrays([TIMES, READINGS], names="t,u"),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("t"),
        pd.DataFrame({"label": 'probe, "one"\n', **COLUMNS, "day": pd.Timestamp("2020-01-01")}),
        pd.DataFrame({"label": "# 1", **COLUMNS}),
    ],
)
def test_every_form_of_table_is_read(decay, data):
    run = seamline.solve({**decay, "data": data})
    assert run.unknowns == {"rate": pytest.approx(0.5, rel=1e-5)}


@pytest.mark.parametrize(
    "readings",
    [
        np.where(TIMES > 1.9, np.nan, READINGS),
        np.ma.masked_greater(np.where(TIMES > 1.9, 999, READINGS), 100),
        [*READINGS[:-1], None],
        pd.array([*READINGS[:-1], pd.NA], dtype="Float64"),
    ],
)
def test_a_missing_reading_is_skipped_with_a_warning(decay, readings):
    with pytest.warns(seamline.ProblemWarning):
        run = seamline.solve({**decay, "data": {"t": TIMES, "u": readings}})
    assert run.unknowns["rate"] == pytest.approx(0.5, rel=1e-5)


def test_whole_numbers_are_not_joined_into_one(decay):
    problem = {**decay, "initial": ["u = 800"], "data": {"t": [1, 2], "u": [400, 200]}}
    assert seamline.solve(problem).unknowns["rate"] == pytest.approx(np.log(2), rel=1e-5)


def test_a_table_is_saved_with_its_run(decay, tmp_path):
    run = seamline.solve({**decay, "data": COLUMNS, "reference": COLUMNS}, out=tmp_path)
    assert run.summary["relative_l2"]["domain"] < 1e-5
    assert seamline.open(tmp_path).unknowns == run.unknowns


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"t": TIMES, "u": READINGS[1:]}, r"data: expected columns of one shape.*`u` \(11,\)"),
        ({"t": TIMES[:, None], "u": READINGS}, "one shape"),
        ({"t": [1, 2], "u": [[1], [2, 3]]}, "the column `u` is no array"),
        ({"t": [1, 2], "u": ["warm", "cold"]}, "warm"),
        ({"t": [1, 2], "u": [True, False]}, "True"),
        ({"t": [1, 2], "u": [1, np.inf]}, "inf"),
        ({"t": [1, 5], "u": [1, 2]}, "outside"),
        ({"t": [], "u": []}, "no rows"),
        ({"u": READINGS}, "`t`"),
        ({**COLUMNS, "units": {"min": 60}}, "settings go beside the table"),
        ({**COLUMNS, "noise": 0.1}, "noise"),
    ],
)
def test_a_faulty_table_is_named(decay, data, message):
    with pytest.raises(seamline.ProblemError, match=message):
        seamline.solve({**decay, "data": data})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"equations": ["lapp(T) = 0"]}, "did you mean `lap`"),
        ({"equation": []}, "did you mean `equations`"),
        ({"parameters": {"q": np.sin}}, "parameters.q: .* found ufunc"),
        ({"parameters": {"q": np.nan}}, "parameters.q: expected a finite number"),
        ({"parameters": {"q": 1j}}, "parameters.q: .* found complex"),
        ({"parameters": {3: 1}}, "parameters: expected a string as a key"),
        ({"parameters": {"q": np.zeros(200_000)}}, "at most 100000 values"),
        ({"parameters": {"q": 10**400}}, "out of range"),
    ],
)
def test_a_faulty_problem_is_named(slab, change, message):
    with pytest.raises(seamline.ProblemError, match=message):
        seamline.solve({**slab, **change})


def test_a_dict_that_holds_itself_is_refused(slab):
    slab["parameters"] = slab
    with pytest.raises(seamline.ProblemError, match="nested"):
        seamline.solve(slab)


def test_what_is_no_problem_is_refused():
    with pytest.raises(seamline.ProblemError, match="no file or built-in"):
        seamline.solve(Path("absent.yaml"))
    with pytest.raises(TypeError, match="expected a dict"):
        seamline.solve([1, 2])
