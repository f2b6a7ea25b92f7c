"""The `seamline` command that comes with the package, and what importing the package loads."""

import json
import subprocess
import sys

import pytest

import seamline


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_the_command_and_the_function_give_one_answer(tmp_path):
    done = python("-m", "seamline", "solve", "robin", "--json", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    run = seamline.solve("robin")
    assert json.loads(done.stdout)["estimated_error"] == run.estimated_error
    assert seamline.open(tmp_path).eval("u", x=0.3) == run.eval("u", x=0.3)


def test_a_problem_error_has_the_message_of_the_command(tmp_path):
    path = tmp_path / "faulty.yaml"
    path.write_text("extends: robin\nequations: [lapp(u) = 0]\n")
    done = python("-m", "seamline", "check", path)
    assert done.returncode == 2
    with pytest.raises(seamline.ProblemError) as caught:
        seamline.solve(path)
    assert str(caught.value).strip() == done.stderr.strip()


def test_the_command_has_the_version_of_the_package():
    assert python("-m", "seamline", "--version").stdout == f"seamline {seamline.__version__}\n"


def test_solving_and_surgery_need_no_package_but_numpy():
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "matplotlib", "pandas", "IPython"]))
import seamline
seamline.surgery.combine([[1, 0], [0, 1]])
seamline.solve("robin").plot()
"""
    assert "`plot` needs matplotlib" in python("-c", script).stderr.splitlines()[-1]
