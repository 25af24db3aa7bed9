"""Each solver against its exact solution, on meshes that are numbered and turned at random."""

import os
import re
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest
from runner import SOURCES, Runner

BUILD = Path(os.environ["NEKC_BUILD"])
LONG = os.environ.get("NEKC_LONG_TESTS") == "1"
ROUNDING = 1e-12
BLOCKS = ["tris", "quads", "triangles", "tets", "prisms", "cells"]


def degrees(quick, long):
    return pytest.mark.parametrize("degree", [quick, long] if LONG else [quick])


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
    for degree in range(2, 8 if LONG else 6, 2):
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


def test_a_saved_mesh_gives_the_same_result(solvers):
    solvers.build("navier-stokes", "-DP=4")
    script = f'Include "{SOURCES}/navier-stokes/navier-stokes.geo";\n'
    script += 'Mesh 2; Save "saved.msh";\n'
    (solvers.folder / "save.geo").write_text(script)
    results = [
        solvers.run("navier-stokes", mesh=mesh, time=0.1, steps=2)
        for mesh in ["save.geo", "saved.msh"]
    ]
    assert results[1] == pytest.approx(results[0], rel=1e-3)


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
    (solvers.folder / "solid.geo").write_text(
        'SetFactory("OpenCASCADE");\nSphere(1) = {0,0,0,1};\n'
    )
    command = ["./navier-stokes", "--steps=1", *arguments]
    result = subprocess.run(
        command, cwd=solvers.folder, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert re.search(f"error: .*{message}", result.stderr)


MEASURE = """
#include "Context.h"
#include "Report.h"
#include "measure.h"
#include <cstdio>
using namespace example;
static void solve(const Options &options) {
  Context context(measure_module, options);
  std::printf("area: %.12g\\n", context.integrate("size"));
  std::printf("boundary: %.12g\\n", context.integrate("rim"));
  int64_t count = 0;
  nek_boundary_dofs(context.get(), "V", "7", nullptr, 0, &count);
  reportCount("tagged", count);
}
int main(int argc, char **argv) { return run(argc, argv, {}, solve); }
"""
MEASURES = """
space V = lagrange(1)
block tris { shape = tri  geometry = lagrange(3, nodes = gmsh)  quadrature = gauss(8) }
block quads { shape = quad  geometry = lagrange(1, nodes = gmsh) }
operator size = 1 * dx  operator rim = 1 * ds
"""
SLICE = """
Point(1) = {{0, 0, 0, 0.2}}; Point(2) = {{1, 0, 0, 0.2}};
Point(3) = {{Cos({angle}), Sin({angle}), 0, 0.2}};
Line(1) = {{1, 2}}; Circle(2) = {{2, 1, 3}}; Line(3) = {{1, 3}};
Curve Loop(1) = {{1, 2, -3}}; Plane Surface(1) = {{1}};
Periodic Curve{{3}} = {{1}} Rotate{{{{0, 0, 1}}, {{0, 0, 0}}, {angle}}};
Physical Curve(7) = {{2}}; Physical Curve(8) = {{1, 3}}; Physical Surface(1) = {{1}};
"""


@pytest.fixture(scope="module")
def measure(solvers):
    """measure(script, settings) gives the results on a script's mesh, and on the file it saves."""
    solvers.build("common")
    folder = solvers.folder
    (folder / "measure.nek").write_text(MEASURES)
    (folder / "measure.cpp").write_text(MEASURE)
    subprocess.run([BUILD / "bin/nekc", "-O0", "measure.nek"], cwd=folder, check=True)
    command = ["c++", "-std=c++20", "measure.cpp", "measure.o", "libcommon.a", "-omeasure"]
    command += [f"-I{SOURCES}/common", f"-I{BUILD}/include", f"-L{BUILD}/lib", "-lnek", "-lgmsh"]
    subprocess.run([*command, f"-Wl,-rpath,{BUILD}/lib"], cwd=folder, check=True)

    def run(script, settings):
        (folder / "made.geo").write_text(f'{script} {settings} Mesh 2; Save "made.msh";\n')
        return [solvers.run("measure", mesh=f"made.{suffix}") for suffix in ["geo", "msh"]]

    return run


@pytest.mark.parametrize(
    ("degrees", "version", "is_binary", "order"),
    [(10, 2.2, 0, 2), (15, 2.2, 1, 3), (15, 4.1, 0, 3), (30, 4.1, 1, 2)],
)
def test_saved_slices_keep_periods_curves_and_groups(
    solvers, measure, degrees, version, is_binary, order
):
    angle = np.radians(degrees)
    settings = f"Mesh.MshFileVersion = {version}; Mesh.Binary = {is_binary};"
    results = measure(SLICE.format(angle=angle), f"{settings} Mesh.ElementOrder = {order};")
    (solvers.folder / "merge.geo").write_text('Merge "made.msh";\n')
    for result in [*results, solvers.run("measure", mesh="merge.geo")]:
        # Straight edges would be off by 1e-3.
        assert [result["area"], result["boundary"]] == pytest.approx([angle / 2, angle], rel=1e-4)
        assert result["tagged"] == 2 * np.ceil(angle / 0.2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("Mesh.ElementOrder = 4;", "curved to order 4, but their block's geometry has order 3"),
        ("Mesh.ElementOrder = 2; Recombine Surface{1};", "curved to order 2, .* has order 1"),
        ("Rotate{{1, 0, 0}, {0, 0, 0}, 0.1} { Surface{1}; }", "its z varies"),
    ],
)
def test_a_mesh_that_would_change_is_refused(measure, capfd, settings, message):
    with pytest.raises(subprocess.CalledProcessError):
        measure(re.sub("Periodic.*", "", SLICE.format(angle=1.5)), settings)
    assert re.search(message, capfd.readouterr().err)


@degrees(1, 2)
def test_wave(solvers, degree):
    solvers.build("wave", f"-DP={degree}")
    coarse, fine = refine(solvers, "wave", [6, 12], time=0.2)
    assert order(coarse, fine, 3) > degree + 0.7
    assert abs(fine["change of momentum"]) < ROUNDING
    assert -0.05 < fine["change of energy"] < 0

    constant = solvers.run("wave", "--set", "amplitude", 0, shuffle=1, time=0.2)
    assert constant["L2 error"] < ROUNDING
    assert read_picture(solvers, "wave")[1] == pytest.approx(1, rel=1e-3)


@degrees(2, 3)
def test_maxwell(solvers, degree):
    solvers.build("maxwell", f"-DP={degree}")
    coarse, fine = refine(solvers, "maxwell", [4, 8], time=0.2)
    assert order(coarse, fine, 3) > degree + 0.7
    assert abs(fine["change of magnetic_flux"]) < ROUNDING
    assert -0.05 < fine["change of energy"] < 0
    assert read_picture(solvers, "maxwell")[1] == pytest.approx(1)

    solvers.build("maxwell-f32", f"-DP={degree}")
    [single] = refine(solvers, "maxwell-f32", [4], time=0.2)
    assert single["L2 error"] == pytest.approx(coarse["L2 error"], rel=1e-3, abs=1e-6)
    assert abs(single["change of magnetic_flux"]) < 1e-5


@pytest.mark.skipif(not LONG, reason="a long test")
def test_maxwell_keeps_a_constant_field_on_curved_elements(solvers):
    solvers.build("maxwell", "-DP=2 -DGEOMETRY=lagrange(2,nodes=gmsh)")
    constant = solvers.run("maxwell", "--set", "amplitude", 0, cells=3, warp=0.1, shuffle=1)
    assert constant["L2 error"] < ROUNDING


@degrees(2, 3)
def test_euler(solvers, degree):
    solvers.build("euler", f"-DP={degree}")
    coarse, fine = refine(solvers, "euler", [24, 48], time=0.5)
    # The theory of dissipative fluxes promises half an order less than the degree allows.
    assert order(coarse, fine, 2) > degree + 0.5
    for quantity in ["mass", "momentum_x", "momentum_y", "energy"]:
        assert abs(fine[f"change of {quantity}"]) < ROUNDING

    constant = solvers.run("euler", "--set", "amplitude", 0, cells=6, shuffle=1)
    assert constant["L2 error"] < ROUNDING
    assert read_picture(solvers, "euler")[1] == pytest.approx(16**2)


@degrees(2, 3)
def test_interior_penalty(solvers, degree):
    solvers.build("interior-penalty", f"-DP={degree}")
    coarse, fine = refine(solvers, "interior-penalty", [8, 16])
    assert order(coarse, fine, 2) > degree + 0.7
    # These two are as exact as the solve, which stops at a residual of 1e-13.
    assert abs(fine["imbalance"]) < 1e-9
    constant = solvers.run("interior-penalty", "--set", "amplitude", 0, shuffle=1)
    assert constant["L2 error"] < 1e-9
    area = read_picture(solvers, "interior-penalty")[1]
    assert area == pytest.approx(4 - np.pi * 0.3**2, rel=1e-2)
