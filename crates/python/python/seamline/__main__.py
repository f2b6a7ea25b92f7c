"""The `seamline` command, which `python -m seamline` runs too."""

import signal
import sys

from seamline import _native


def main() -> int:
    """Runs the command in `sys.argv`, and gives its exit status."""
    # Python's own handler only notes a Ctrl-C, and no Python code runs until the command ends.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["seamline", *sys.argv[1:]], _native.__file__)


if __name__ == "__main__":
    sys.exit(main())
