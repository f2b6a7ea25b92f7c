"""Loads a run's exports and weights with readers that share no code with Seamline.

Usage: python readers.py SEAMLINE RUN...
Each value must be the one that `seamline eval` prints for its point.
"""

import io
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import meshio
import numpy as np
import vtk
from numpy.typing import NDArray
from safetensors.numpy import load_file
from vtk.util.numpy_support import vtk_to_numpy

Array = NDArray[np.float64]
FORMULA = "2/3 + (1 < 2)"


class Run:
    def __init__(self, binary: str, folder: Path, scratch: Path) -> None:
        self.binary, self.folder, self.scratch = binary, folder, scratch
        manifest = json.loads((folder / "run.json").read_text())
        ranges = manifest["family"]["ranges"] if "family" in manifest else []
        #: The options that fix each range, between the values that were solved for.
        self.at = [f"--at={own['name']}={np.dot(own['span'], [0.6, 0.4])}" for own in ranges]

    def call(self, command: str, *options: str, table: str = "") -> str:
        arguments = [self.binary, command, str(self.folder), *self.at, *options]
        done = subprocess.run(arguments, input=table, capture_output=True, text=True, check=True)
        return done.stdout

    def export(self, name: str) -> Path:
        out = str(self.scratch / name)
        return Path(self.call("export", "--out", out, "--expr", FORMULA).strip())

    def evaluate(self, variables: list[str], points: Array) -> Array:
        """The fields and the formula, one row a point."""
        table = io.StringIO()
        np.savetxt(table, points, "%.17g", ",", header=",".join(variables), comments="")
        text = self.call("eval", "--points", "-", "--expr", FORMULA, table=table.getvalue())
        rows = np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1, ndmin=2)
        return rows[:, len(variables) + len(self.at) :]


def check_grid(run: Run) -> list[str]:
    """Checks the NPZ and CSV files, and gives the names of the variables."""
    arrays = np.load(run.export("grid.npz"))
    count = arrays["subdomain"].ndim
    variables, columns = arrays.files[:count], arrays.files[count:]
    axes = np.meshgrid(*(arrays[name] for name in variables), indexing="ij")
    rows = np.column_stack([array.ravel() for array in [*axes, *(arrays[c] for c in columns)]])
    np.testing.assert_array_equal(rows[:, count:-1], run.evaluate(variables, rows[:, :count]))
    table = np.loadtxt(run.export("grid.csv"), delimiter=",", skiprows=1)
    np.testing.assert_array_equal(table, rows[rows[:, -1] >= 0])
    return list(variables)


def check_mesh(run: Run, variables: list[str], path: Path, time: list[str]) -> None:
    mesh = meshio.read(path)
    reader = vtk.vtkXMLUnstructuredGridReader(file_name=str(path))
    grid = (reader >> vtk.vtkCellSizeFilter()).update().output
    for name, values in mesh.point_data.items():
        np.testing.assert_array_equal(vtk_to_numpy(grid.GetPointData().GetArray(name)), values)

    # `eval` gives a point on an interface to the first subdomain, so take those that are unique.
    _, first, copies = np.unique(
        (mesh.points / np.ptp(mesh.points)).round(9), axis=0, return_index=True, return_counts=True
    )
    unique, dimension = first[copies == 1], len(variables) - len(time)
    times = [np.full(len(unique), float(instant)) for instant in time]
    expected = run.evaluate(variables, np.column_stack([mesh.points[unique, :dimension], *times]))
    # VTK's vectors have three components, whatever the dimension.
    arrays = mesh.point_data.values()
    assert not any(values[:, dimension:].any() for values in arrays if values.ndim == 2)
    found = np.column_stack([own[:, :dimension] if own.ndim == 2 else own for own in arrays])[
        unique
    ]
    is_single = not np.concatenate(mesh.cell_data["subdomain"]).any()
    assert (found == expected).all(axis=1).mean() >= (1 if is_single else 0.95)

    size = ["Length", "Area", "Volume"][dimension - 1]
    sizes = vtk_to_numpy(grid.GetCellData().GetArray(size))
    measure = float(run.call("eval", "--integral", "1").split(",")[-1])
    assert sizes.min() > 0
    np.testing.assert_allclose(sizes.sum(), measure, rtol=5e-3)
    name, first_field = next(iter(mesh.point_data.items()))
    if first_field.ndim == 2:
        assert grid.GetPointData().GetVectors().GetName() == name
        return
    contour = vtk.vtkContourFilter()
    contour.SetValue(0, np.quantile(found[:, 0], 0.3))
    assert (reader >> contour).update().output.GetNumberOfCells() > 0


def check_tensor(tensor: Any, size: int) -> None:
    assert tensor.dtype == np.float64 and tensor.shape == (size,) and np.isfinite(tensor).all()


def coefficients(model: Any) -> int:
    """How many numbers a model of cells has."""
    sizes = (
        math.comb(cell["degree"] + len(cell["space"]), cell["degree"]) * (cell["time_degree"] + 1)
        for cell in model["cells"]
    )
    return int(model["fields"] * sum(sizes))


def check_weights(folder: Path) -> None:
    tensors = load_file(folder / "weights.safetensors")
    manifest = json.loads((folder / "run.json").read_text())
    if "cells" in manifest:
        check_tensor(tensors["coefficients"], coefficients(manifest["cells"]))
        return
    if "family" in manifest:
        for index, member in enumerate(manifest["family"]["members"]):
            check_tensor(tensors[f"member.{index}"], coefficients(member["cells"]))
        return
    for index, network in enumerate(manifest["networks"]):
        layers = [layer["affine"] for layer in network["layers"] if "affine" in layer]
        bodies = 1 if network["kind"] == "dense" else len(network["frames"])
        size = bodies * sum((layer["inputs"] + 1) * layer["outputs"] for layer in layers)
        check_tensor(tensors[f"network.{index}"], size)


def check(run: Run) -> None:
    variables = check_grid(run)
    check_weights(run.folder)
    try:
        path = run.export("mesh.vtu")
    except subprocess.CalledProcessError as refusal:
        assert "in time alone" in refusal.stderr
        return
    if path.suffix == ".vtu":
        check_mesh(run, variables, path, [])
        return
    for step in ElementTree.parse(path).findall("Collection/DataSet")[::10]:
        check_mesh(run, variables, path.with_name(step.attrib["file"]), [step.attrib["timestep"]])


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            check(Run(sys.argv[1], Path(folder), Path(scratch)))
        print(f"{folder}: ok")
