"""Each solver against its exact solution, on meshes that are numbered and turned at random."""

import os
import re
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest
from runner import Runner

BUILD = Path(os.environ["NEKC_BUILD"])
LONG = os.environ.get("NEKC_LONG_TESTS") == "1"
ROUNDING = 1e-12
BLOCKS = ["tris", "quads", "triangles", "tets", "prisms", "cells"]


def degrees(quick, *more):
    return pytest.mark.parametrize("degree", [quick, *more] if LONG else [quick])


@pytest.fixture(scope="module")
def solvers(tmp_path_factory):
    flags = "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -Wall -Wextra -Werror"
    return Runner(BUILD, tmp_path_factory.mktemp("solvers"), flags)


def order(coarse, fine, dim, error="L2 error"):
    """In the mean size of the elements, since the meshes are not nested."""
    counts = [sum(result.get(block, 0) for block in BLOCKS) for result in (coarse, fine)]
    return dim * np.log(coarse[error] / fine[error]) / np.log(counts[1] / counts[0])


def refine(solvers, program, cells, **options):
    return [solvers.run(program, cells=n, shuffle=n, **options) for n in cells]


def read_picture(solvers, program):
    """The grid that meshio reads, and its volume. No simplex is inside out."""
    grid = meshio.read(solvers.folder / f"{program}.vtu")
    corners = grid.points[grid.cells[0].data].astype(float)
    dim = corners.shape[1] - 1
    volumes = np.linalg.det((corners[:, 1:] - corners[:, :1])[..., :dim]) / (2 if dim == 2 else 6)
    assert volumes.min() > 0
    return grid, volumes.sum()


def test_pipe_on_any_device_threads_and_numbering(solvers, monkeypatch):
    solvers.build("pipe", "-DP=2 --target=cpu,cuda", BUILD / "test/bin/nekc-sim")
    plain = solvers.run("pipe", cells=1)
    assert min(plain[block] for block in ["hexes", "prisms", "pyramids", "tets"]) > 0
    points = read_picture(solvers, "pipe")[0].points
    assert solvers.run("pipe", cells=1, threads=3) == plain

    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "test/simulator"))
    shuffled = solvers.run("pipe", cells=1, shuffle=1, device="cuda")
    assert shuffled["DoFs"] == plain["DoFs"]
    # Turning an element moves its quadrature points.
    assert shuffled["L2 error"] == pytest.approx(plain["L2 error"], rel=1e-3)
    moved = np.abs(read_picture(solvers, "pipe")[0].points - points).max(axis=1) > 1e-3
    assert moved.mean() > 0.5


def test_pipe_converges_exponentially(solvers):
    errors = []
    for degree in range(2, 10 if LONG else 6, 2):
        solvers.build("pipe", f"-DP={degree}")
        errors.append(solvers.run("pipe", cells=2, shuffle=degree)["L2 error"])
    assert max(np.divide(errors[1:], errors[:-1])) < 1 / 30

    grid, volume = read_picture(solvers, "pipe")
    # Pappus: the section's area times the length of the axis.
    assert volume == pytest.approx(np.pi * 2.5 * np.pi / 2, rel=1e-2)
    x, y, z = grid.points.T
    exact = np.sin(2 * x) * np.cos(2 * y) * np.exp(z / 2)
    assert np.abs(grid.point_data["u"].ravel() - exact).max() < 1e-2


def test_advection_diffusion(solvers):
    solvers.build("advection-diffusion")
    # The error is of second order in space and of first order in time.
    coarse = solvers.run("advection-diffusion", cells=50, steps=20, shuffle=1, threads=2)
    fine = solvers.run("advection-diffusion", cells=100, steps=80, shuffle=2)
    assert order(coarse, fine, 2) > 1.8
    assert fine["largest difference"] < 1e-10
    # Each of the 160 solves stops at 1e-9.
    assert abs(fine["change of total"]) < 1e-7
    assert read_picture(solvers, "advection-diffusion")[1] == pytest.approx(9)


def test_navier_stokes(solvers):
    solvers.build("navier-stokes", "-DP=4")
    coarse, fine = refine(solvers, "navier-stokes", [6, 12], time=0.1, steps=50)
    assert order(coarse, fine, 2) > 4.5
    assert order(coarse, fine, 2, "L2 error of grad(p)") > 2.5

    errors = [solvers.run("navier-stokes", cells=12, steps=n)["L2 error"] for n in (20, 40)]
    assert np.log2(errors[0] / errors[1]) > 1.9
    grid, area = read_picture(solvers, "navier-stokes")
    assert area == pytest.approx(4 * np.pi**2)
    x, y = (grid.points[:, :2] - [1, 0.5]).T
    exact = [1, 0.5, 0] + np.exp(-0.1) * np.stack(
        [np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * x], axis=1
    )
    assert np.abs(grid.point_data["velocity"] - exact).max() < 1e-2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--mesh", "broken.geo"], "broken.geo: .*syntax error"),
        (["--mesh", "solid.geo"], "not a model in 2 dimensions"),
        (["--set", "mu", "1"], "mu"),
        (["--warp", "1"], "tangled"),
        (["--output", "no/folder.vtu"], "cannot write no/folder.vtu"),
    ],
)
def test_bad_input_is_named(solvers, arguments, message):
    solvers.build("navier-stokes", "-DP=4")
    (solvers.folder / "broken.geo").write_text("Point(1) = ;\n")
    (solvers.folder / "solid.geo").write_text('SetFactory("OpenCASCADE");\nSphere(1) = {0,0,0,1};\n')
    command = ["./navier-stokes", "--steps=1", *arguments]
    result = subprocess.run(command, cwd=solvers.folder, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert re.search(f"error: .*{message}", result.stderr)
