"""Uses reports in headless Chromium as a reader would: with sliders, a pointer, a phone and paper.

Usage: python browser.py SEAMLINE PAGE...
Where a page lies in a run folder, each value under the pointer must be the one that
`seamline eval` prints for its point.
"""

import csv
import io
import json
import math
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from chromium import Tab, tab

# Widths in CSS pixels. That of paper is A4's, less its margins.
PHONE = 390
DESKTOP = 1280
PAPER = 700
SMALLEST_TEXT = 10
LARGEST_PAGE = 5_000_000
ASSIGNMENT = re.compile(r"(\w+) = ([-+.e\d]+)")


def check_sliders(page: Tab) -> None:
    """Every position names itself in the titles, and links to files that exist."""
    for name, count in page.evaluate("sliders()").items():
        labels = set()
        for position in range(count):
            seen = page.evaluate(f"move({json.dumps(name)}, {position})")
            assert seen["label"].startswith(f"{name} = "), seen
            assert any(seen["label"] in title for title in seen["titles"]), seen
            labels.add(seen["label"])
            files = [Path(url2pathname(urlparse(link).path)) for link in seen["links"]]
            assert files and all(file.is_file() for file in files), files
        assert len(labels) == count, labels


def check_one_time(page: Tab) -> None:
    """One slider moves every picture of a run that names a time."""
    if count := page.evaluate("sliders()").get("t"):
        seen = page.evaluate(f"move('t', {count // 2})")
        timed = [title for title in seen["titles"] if re.search(r"\bt = ", title)]
        assert timed and all(title.endswith(seen["label"]) for title in timed), seen


def check_scales(page: Tab) -> None:
    """The common scale stays as the first slider moves, and the switch gives frames their own."""
    name, count = next(iter(page.evaluate("sliders()").items()))
    common, own = set(), set()
    for position in range(count):
        page.evaluate(f"move({json.dumps(name)}, {position})")
        own.add(tuple(page.evaluate("barEnds(true)")))
        common.add(tuple(page.evaluate("barEnds(false)")))
    assert len(common) == 1, common
    # A problem on a line starts with a map of all its times, which no slider moves.
    is_moved = f"{name} = " in page.evaluate("texts('text', fields()).join(' ')")
    assert own != common or not is_moved, own


def evaluated(binary: str, run: Path, point: dict[str, str], *options: str) -> dict[str, str]:
    """The row that `seamline eval` prints for a point."""
    table = f"{','.join(point)}\n{','.join(point.values())}\n"
    command = [binary, "eval", str(run), "--points", "-", *options]
    done = subprocess.run(command, input=table, capture_output=True, text=True, check=True)
    return next(csv.DictReader(io.StringIO(done.stdout)))


def value_of(binary: str, run: Path, quantity: str, point: dict[str, str]) -> float:
    """A field, or the length of a vector, as `seamline eval` gives it."""
    row = evaluated(binary, run, point)
    if quantity in row:
        return float(row[quantity])
    name = quantity.strip("|")
    parts = [key for key in row if key.startswith(f"{name}.") or key.endswith(f"({name})")]
    assert parts, (quantity, row)
    return math.hypot(*(float(row[part]) for part in parts))


def check_readout(page: Tab, binary: str, run: Path) -> None:
    """Points at the first picture, with every slider a third of the way along."""
    for name, count in page.evaluate("sliders()").items():
        page.evaluate(f"move({json.dumps(name)}, {count // 3})")
    pairs = []
    for across, down in [(0.3, 0.25), (0.45, 0.6), (0.7, 0.3), (0.85, 0.65)]:
        target = page.evaluate(f"aim({across}, {down})")
        page.call("Input.dispatchMouseEvent", type="mouseMoved", **target["place"])
        if text := page.evaluate("readout()"):
            shown = float(text.split(" at ")[0].split(": ")[-1])
            quantity = target["title"].split(" at ")[0].split(": ")[-1]
            point = dict(ASSIGNMENT.findall(f"{target['title'].partition(' at ')[2]} {text}"))
            pairs.append((shown, value_of(binary, run, quantity, point)))
    assert len(pairs) >= 2, "the pointer reads too few values"
    # The place is rounded too, so the slack goes by how much the values differ.
    values = [true for _, true in pairs]
    slack = 5e-3 * (max(values) - min(values)) + 1e-4 * max(map(abs, values))
    assert all(abs(shown - true) <= slack for shown, true in pairs), pairs


def check_outputs(page: Tab, binary: str, run: Path) -> None:
    """After each slider's move, the table has the outputs at the values that the sliders show."""
    for name, count in page.evaluate("sliders()").items():
        page.evaluate(f"move({json.dumps(name)}, {count - 2 if count > 3 else 0})")
        table = page.evaluate("movingTable()")
        values = dict(ASSIGNMENT.findall(table["caption"].partition(". ")[0]))
        labels = [f"{name} = {value}" for name, value in values.items()]
        assert labels == page.evaluate("labels()")[: len(labels)], (labels, table)
        row = evaluated(binary, run, values, "--outputs")
        for output, shown, error in table["rows"]:
            true = float(row[output])
            assert abs(float(shown) - true) <= float(error) + 1e-12 * abs(true), (table, row)


def check_layout(page: Tab) -> None:
    for width in [PHONE, DESKTOP]:
        page.emulate(width)
        layout = page.evaluate("layout()")
        assert layout["overflow"] <= 0 and layout["smallestText"] >= SMALLEST_TEXT, (width, layout)
        assert layout["brokenNumbers"] == 0, (width, layout)
    page.emulate(DESKTOP, theme="dark")
    paper, *inks = page.evaluate("brightness()")
    assert paper < 0.2 and min(inks) > 0.7, (paper, inks)
    page.emulate(PAPER, media="print", theme="dark")
    paper, *inks = page.evaluate("brightness()")
    assert paper > 0.9 and max(inks) < 0.3, (paper, inks)
    assert page.evaluate("layout()")["cutOff"] <= 0.5, "printing cuts off a table or a picture"


def check(page: Tab, binary: str, path: Path) -> None:
    assert path.stat().st_size < LARGEST_PAGE, path.stat().st_size
    page.emulate(DESKTOP)
    page.open(path)
    page.evaluate(Path(__file__).with_suffix(".js").read_text())
    assert page.evaluate("document.scripts.length") == 2, "text became a script"
    if page.evaluate("sliders()"):
        assert page.evaluate("repaintingError()") <= 8
        check_sliders(page)
        check_scales(page)
    if path.with_name("run.json").exists():
        check_one_time(page)
        check_readout(page, binary, path.parent)
        if page.evaluate("movingTable()"):
            check_outputs(page, binary, path.parent)
    check_layout(page)


if __name__ == "__main__":
    with tab() as opened:
        for argument in sys.argv[2:]:
            print(f"{argument}: ", end="", flush=True)
            check(opened, sys.argv[1], Path(argument))
            print("ok")
