"""The Python in the manual, and the tutorial's notebook."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "crates/python/README.md"])
def test_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text()
    monkeypatch.chdir(tmp_path)
    for block, name in re.findall(r"```yaml\n(# (\S+\.yaml)\n.*?)```", text, re.DOTALL):
        Path(name).write_text(block)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(compile(block, page, "exec"), names)
    assert names["run"].verdict == "converged"


def test_the_notebook_runs_and_shows_verdicts_figures_and_progress(tmp_path, endless, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    slow_cell = f"""
from IPython.display import DisplayHandle
lines, update = [], DisplayHandle.update
def record(handle, bundle, **settings):
    lines.append(bundle["text/plain"])
    update(handle, bundle, **settings)
    if len(lines) == 1:
        raise KeyboardInterrupt
DisplayHandle.update = record
try:
    seamline.solve({endless!r})
except seamline.Interrupted:
    print(lines)
"""
    notebook.cells.append(nbformat.v4.new_code_cell(slow_cell))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    assert any("verdict: converged" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
    assert "The tip is at 71.8 °C" in printed
    assert "h = 25.0" in printed
    # The line of progress is rewritten, and is emptied at the end.
    assert re.search(r"adam: step .*, ''\]", printed)
