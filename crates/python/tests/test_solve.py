"""Solving: its settings, its folder, its progress and its interruption."""

import multiprocessing
import signal
import threading

import numpy as np
import pytest

import seamline

allows_untrusted = pytest.mark.filterwarnings("ignore::seamline.UntrustedWarning")


def press_control_c(line):
    signal.raise_signal(signal.SIGINT)


def test_the_tolerance_is_met_and_estimated():
    run = seamline.solve("robin", tolerance=1e-9)
    assert run.verdict == "converged"
    assert run.summary["tolerance"] == 1e-9
    assert run.estimated_error["u"] < 1e-9
    assert run.summary["relative_l2"]["domain"] < 1e-9


def test_an_untrusted_run_warns_with_its_doubt_when_solved_and_opened(endless, tmp_path):
    endless["training"]["phases"][0]["steps"] = 1
    with pytest.warns(seamline.UntrustedWarning) as caught:
        run = seamline.solve(endless, out=tmp_path)
    assert run.verdict == "untrusted"
    assert run.doubts[0] in str(caught[0].message)
    assert caught[0].filename == __file__
    with pytest.warns(seamline.UntrustedWarning):
        seamline.open(tmp_path)


@allows_untrusted
def test_the_seed_decides_a_network_on_any_number_of_threads(endless):
    endless["training"]["phases"][0]["steps"] = 5

    def value(**settings):
        return seamline.solve(endless, **settings).eval("u", x=0.3)

    assert value(seed=1, threads=1) == value(seed=1, threads=2) != value(seed=2)


def test_an_earlier_run_chooses_among_solutions():
    bratu = {
        "coordinates": ["x"],
        "domain": {"box": {"x": [0, 1]}},
        "equations": ["u_xx + 3*exp(u) = 0"],
        "boundary": [{"condition": "u = 0"}],
    }
    parabola = seamline.solve({**bratu, "equations": ["u_xx = -16"]})
    # The peaks are 2 ln cosh(z/4) for the two roots of z = sqrt(6) cosh(z/4).
    assert seamline.solve(bratu).eval("u", x=0.5) == pytest.approx(0.640147, rel=1e-4)
    upper = seamline.solve(bratu, start=parabola)
    assert upper.eval("u", x=0.5) == pytest.approx(1.975267, rel=1e-4)


def test_nothing_is_written_without_out(slab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seamline.solve(slab)
    assert not list(tmp_path.iterdir())


def test_a_run_in_the_folder_is_replaced_only_by_force(slab, tmp_path):
    seamline.solve(slab, out=tmp_path)
    assert (tmp_path / "report.html").exists()
    with pytest.raises(FileExistsError, match="force=True"):
        seamline.solve("robin", out=tmp_path)
    assert seamline.open(tmp_path).name == "slab"
    seamline.solve("robin", out=tmp_path, force=True)
    assert seamline.open(tmp_path).name == "robin"


@allows_untrusted
def test_control_c_leaves_the_best_model_and_a_folder_to_resume(endless, tmp_path):
    with pytest.raises(KeyboardInterrupt) as caught:
        seamline.solve(endless, out=tmp_path, progress=press_control_c)
    run = caught.value.run
    assert run.summary["stop_reason"] == "interrupted"
    assert seamline.open(tmp_path).eval("u", x=0.3) == run.eval("u", x=0.3)

    resumed = seamline.resume(tmp_path, time_limit=0.5)
    assert resumed.summary["stop_reason"] == "time-limit"
    assert resumed.summary["steps"] >= run.summary["steps"] > 0


def test_another_thread_runs_during_a_solve_and_can_interrupt_it(endless):
    has_begun = threading.Event()

    def interrupt():
        has_begun.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(seamline.Interrupted) as caught:
        seamline.solve(endless, progress=lambda line: has_begun.set())
    assert np.isfinite(caught.value.run.eval("u", x=0.3))


def test_an_exception_from_the_progress_function_ends_the_solve(endless):
    def complain(line):
        raise LookupError(line)

    with pytest.raises(LookupError, match=r"adam: step \d+/1000000000, loss"):
        seamline.solve(endless, progress=complain)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_solves_and_returns_its_run(slab, slab_run):
    ys = np.linspace(0, 1, 10_000)
    expected = slab_run.eval("T", x=0.5, y=ys)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        run = pool.apply_async(seamline.solve, (slab,)).get(timeout=120)
    assert np.array_equal(run.eval("T", x=0.5, y=ys), expected)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"tolerance": 0}, ValueError),
        ({"tolerance": np.nan}, ValueError),
        ({"tolerance": "fine"}, TypeError),
        ({"seed": -1}, ValueError),
        ({"seed": 1.5}, TypeError),
        ({"time_limit": -1}, ValueError),
        ({"time_limit": np.inf}, ValueError),
        ({"threads": 0}, ValueError),
        ({"threads": 10**6}, ValueError),
        ({"start": "runs/old"}, TypeError),
        ({"out": 3}, TypeError),
        ({"out": __file__}, OSError),
    ],
)
def test_a_bad_setting_raises_an_ordinary_exception(settings, error):
    with pytest.raises(error):
        seamline.solve("robin", **settings)


def test_a_folder_without_a_run_is_refused(tmp_path):
    for read in (seamline.open, seamline.resume):
        with pytest.raises(FileNotFoundError):
            read(tmp_path / "absent")
        with pytest.raises(OSError, match=r"run\.json"):
            read(tmp_path)
