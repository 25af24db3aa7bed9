"""`volume` and `area`, and the rules that `auto` gives to curved and to steep integrands."""

import re

import numpy as np
import pytest
from meshes import GEOMETRIES, SHAPES, VERTICES, VOLUMES, cells_for, lattice
from nek import LONG, ROOT, Context, assert_close, nekc
from simulator import target

FACES = {"seg": 2, "quad": 4, "tri": 3, "hex": 6, "tet": 4, "prism": 5, "pyr": 5}
CASES = [(shape, geometry) for shape in SHAPES for geometry in GEOMETRIES]


def apart(module, cells, shape, device="cpu"):
    context = Context(module, device).set_block(cells)
    context.set_vertices(np.arange(len(cells) * len(VERTICES[shape])))
    return context


@pytest.mark.parametrize(("shape", "geometry"), CASES if LONG else CASES[2::4] + CASES[12:13])
def test_volume_and_area(build, rng, device, shape, geometry):
    source = f"""
    block cells {{ shape = {shape}  geometry = {GEOMETRIES[geometry][0]} }}
    test v : element
    operator own = interpolate(volume, element)
    operator integrated = v * dx(gauss(7))
    operator faces = v / area * ds(gauss(9))
    """
    cells = cells_for(rng, shape, geometry, 5)
    context = apart(build(source, *target(device)), cells, shape, device)
    assert_close(context.apply("own"), context.apply("integrated"))
    assert_close(context.apply("faces"), [FACES[shape]] * 5, 1e-9)
    if geometry == "affine":
        edges = cells[:, np.flatnonzero(VERTICES[shape].sum(axis=1) == 1)] - cells[:, :1]
        assert_close(context.apply("own"), VOLUMES[shape] * abs(np.linalg.det(edges)))


def test_sizes_on_an_interior_face(build, tmp_path):
    source = """
    block cells { shape = quad  geometry = lagrange(1) }
    operator a = area * dS
    operator b = (10 * plus(volume) + minus(volume / area)) * dS
    """
    context = Context(build(source))
    context.set_block([[[0, 0], [1, 0], [0, 2], [1, 2]], [[1, 0], [5, 0], [1, 2], [3, 2]]])
    context.set_vertices([[0, 1, 2, 3], [1, 4, 3, 5]])
    assert_close(context.apply("a"), 4)
    assert_close(context.apply("b"), 2 * (20 + 3))
    (tmp_path / "form.nek").write_text(source)
    nekc("check", tmp_path / "form.nek")


def grid(shape, stretch):
    """A sheared box of 2 cells a direction, whose triangles halve them."""
    dim = len(stretch)
    corners = lattice([2] * dim)[:, None] + lattice([2] * dim)
    if shape == "tri":
        corners = np.concatenate([corners[:, :3], corners[:, 1:]])
    return corners @ np.array(stretch), corners @ 3 ** np.arange(dim)


@pytest.mark.parametrize("shape", ["tri", "quad"])
def test_the_manuals_interior_penalty_is_definite_on_thin_cells(build, shape):
    source = re.search(r"```nek\n(.*?)```", (ROOT / "docs" / "faces.md").read_text(), re.S)[1]
    module = build(source.replace("const P = 2", ""))
    for stretch in [[[3, 0], [0, 1]], [[1000, 0], [0, 1]], [[1, 0], [30, 1]]]:
        cells, vertices = grid(shape, stretch)
        context = Context(module)
        for block in ["tris", "quads"]:
            context.set_block(cells if block == shape + "s" else cells[:0], block)
        context.set_vertices(vertices, shape + "s")
        rim = [0, 1, 2, 5, 8, 7, 6, 3]
        context.set_tag("wall", np.c_[rim, np.roll(rim, 1)])
        context.set_tag("outlet", [])
        matrix = context.matrix("laplace")
        assert_close(matrix, matrix.T)
        assert np.linalg.eigvalsh(matrix)[0] > 0, stretch


def circle_of_triangles(count, degree):
    """The disc, with the edge from vertex 1 to vertex 2 of each cell on its rim."""
    nodes = np.array([(i, j) for j in range(degree + 1) for i in range(degree + 1 - j)])
    radii = nodes.sum(axis=1) / degree
    shares = nodes[:, 1] / np.maximum(nodes.sum(axis=1), 1)
    angles = 2 * np.pi * (np.arange(count)[:, None] + shares) / count
    vertices = np.c_[np.full(count, count), np.arange(count), (np.arange(count) + 1) % count]
    return radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1), vertices


@pytest.mark.parametrize("degree", [2, 3])
def test_auto_keeps_the_order_of_a_curved_boundary(build, degree):
    source = f"""
    block cells {{ shape = tri  geometry = lagrange({degree}, nodes = equispaced) }}
    operator length = 1 * ds
    operator exact = 1 * ds(gauss(12))
    """
    cells, vertices = circle_of_triangles(16, degree)
    context = Context(build(source)).set_block(cells)
    context.set_vertices(vertices)
    length, exact = context.apply("length")[0], context.apply("exact")[0]
    assert abs(length - 2 * np.pi) < 3e-4
    assert abs(length - exact) < 0.05 * abs(exact - 2 * np.pi)


@pytest.mark.parametrize(("shape", "geometry"), [("hex", "warped"), ("tet", "curved")])
def test_auto_sees_the_curvature_of_a_face(build, rng, shape, geometry):
    source = f"""
    block cells {{ shape = {shape}  geometry = {GEOMETRIES[geometry][0]} }}
    operator surface = 1 * ds
    operator exact = 1 * ds(gauss(9))
    """
    context = apart(build(source), cells_for(rng, shape, geometry, 4), shape)
    assert_close(context.apply("surface"), context.apply("exact"), 5e-6)


def test_auto_sees_the_stretch_of_a_segment(build):
    source = """
    space V = lagrange(1)
    block cells { shape = seg  geometry = lagrange(2) }
    trial u : V
    operator energy = grad(u)[0]^2 * dx
    """
    context = Context(build(source)).set_block([[[0], [0.475], [1]]])
    assert_close(context.apply("energy", [0, 1]), np.log(1.1 / 0.9) / 0.2, 1e-5)


def test_auto_caps_its_rule(build, tmp_path):
    source = """
    space V = lagrange(8)
    block cells { shape = quad  geometry = affine }
    trial u : V
    test v : V
    operator steep = u^20 * v * dx + u^20 * v * ds
    operator mild = u^14 * v * dx
    """
    context = apart(build(source, "--only", "steep"), [VERTICES["quad"]], "quad")
    assert_close(context.apply("steep", context.nodes()[:, 0]).sum(), 3 / 21 + 1)
    (tmp_path / "form.nek").write_text(source)
    for name, count in [("steep", 2), ("mild", 0)]:
        assert (
            nekc("explain", tmp_path / "form.nek", "--only", name, "-O0").count("capped") == count
        )
