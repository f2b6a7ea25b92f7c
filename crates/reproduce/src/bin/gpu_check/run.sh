#!/bin/sh
# Compares this host's GPU with its CPU, and times it beside JAX. `./run.sh --help` lists the options.
# It needs a Python with PyTorch 2.11 and JAX: python3, or the one that PYTHON names.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
libraries=$("$python" -c '
import sys, torch
if not torch.__version__.startswith("2.11."):
    sys.exit(f"error: expected PyTorch 2.11, found {torch.__version__}")
print(torch.__path__[0] + "/lib")')
export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$here/seamline-gpu-check" --python "$python" --peer "$here" "$@"
