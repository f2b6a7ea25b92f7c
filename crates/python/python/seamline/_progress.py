"""Where the progress of a solve is shown: on standard error, or in a notebook's cell."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = bool | Callable[[str], object]


@contextmanager
def display(progress: Progress) -> Iterator[Progress]:
    """What the solver shows its progress with. `True` stands for the command's own meter."""
    if callable(progress):
        yield progress
    elif progress and _is_notebook():
        line = _NotebookLine()
        try:
            yield line.show
        finally:
            line.clear()
    else:
        yield bool(progress)


def _is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _NotebookLine:
    """One line under a cell, which is rewritten in place. A quick solve never makes it."""

    def __init__(self) -> None:
        self.handle: Any = None

    def show(self, text: str) -> None:
        bundle = {"text/plain": text}
        if self.handle is None:
            show = sys.modules["IPython.display"].display
            self.handle = show(bundle, raw=True, display_id=True)
        else:
            self.handle.update(bundle, raw=True)

    def clear(self) -> None:
        if self.handle is not None:
            self.show("")
