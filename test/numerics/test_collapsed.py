"""Cells whose det J vanishes on the rim."""

import numpy as np
import pytest
from conforming import symmetries
from meshes import VERTICES, VOLUMES, equispaced_nodes, rotations
from nek import GEOMETRY, LONG, Context, assert_close, assert_fails
from simulator import target

MEASURES = """
const SHAPE = quad
const G = 1
space V = lagrange(2)
block cells { shape = SHAPE  geometry = lagrange(G, nodes = equispaced) }
trial u : V
operator size = 1 * dx  operator rim = 1 * ds  operator outflow = dot(x, n) / dim * ds
operator mass = u^2 * dx(gll(4))
operator energy = dot(grad(u), grad(u)) * dx(gll(4))
operator slope = interpolate(grad(u), V)
"""
# The cell, what it is collapsed to, that cell's vertices, and its surface.
COLLAPSES = [
    ("quad", "tri", [0, 1, 2, 2], 2 + 2**0.5),
    ("hex", "prism", [0, 1, 2, 3, 4, 4, 5, 5], 3 + 2**0.5),
    ("hex", "pyr", [0, 1, 2, 3, 4, 4, 4, 4], 2 + 2**0.5),
    ("hex", "tet", [0, 1, 2, 2, 3, 3, 3, 3], (3 + 3**0.5) / 2),
    ("prism", "tet", [0, 1, 2, 2, 3, 3], (3 + 3**0.5) / 2),
]


@pytest.mark.parametrize("are_merged", [False, True])
@pytest.mark.parametrize(("shape", "collapsed", "vertices", "surface"), COLLAPSES)
def test_measures(build, rng, shape, collapsed, vertices, surface, are_merged):
    """In each order of the vertices: as they are, and turned and shifted."""
    dim, orders = VERTICES[shape].shape[1], np.array(vertices)[symmetries(shape)]
    cells = VERTICES[collapsed][orders]
    cells = np.vstack([cells, cells @ rotations(rng, len(cells), dim) + 7])
    numbers = np.vstack([orders, orders]) if are_merged else np.arange(len(vertices))
    context = Context(build(MEASURES, "-O1", SHAPE=shape)).set_block(cells)
    context.set_vertices(numbers + 8 * np.arange(len(cells))[:, None])
    volume = len(cells) * VOLUMES[collapsed]
    assert_close(context.apply("size"), volume)
    assert_close(context.apply("outflow"), volume)
    assert_close(context.apply("rim"), len(cells) * surface)
    assert_close(context.apply("mass", np.ones(context.space_size())), volume)
    for name in ["energy", "slope"]:
        message = f"`{name}` divides by the Jacobian determinant on the rim of element 0"
        assert_fails(GEOMETRY, message, context.call, "prepare", name)


def test_quarter_points(build):
    """det J vanishes at a vertex of the triangle, but along a whole edge of the square."""
    nodes = equispaced_nodes("tri", 2)
    nodes[[1, 3]] /= 2
    for order in [range(6), [2, 4, 5, 1, 3, 0], [5, 3, 0, 4, 1, 2]]:
        context = Context(build(MEASURES, "-O1", SHAPE="tri", G=2)).set_block([nodes[order]])
        context.set_vertices(range(3))
        assert_close(context.apply("outflow"), 0.5)
        assert_fails(GEOMETRY, "where it vanishes", context.call, "prepare", "slope")

    context = Context(build(MEASURES, "-O1", SHAPE="quad", G=2))
    context.set_block([equispaced_nodes("quad", 2) ** [2, 1]]).set_vertices(range(4))
    assert_close([context.apply("size"), context.apply("rim")], [1, 4])
    assert_fails(GEOMETRY, "do not exist on that face", context.call, "prepare", "outflow")


LAPLACE = """
const SHAPE = quad
space V = lagrange(2)
block cells { shape = SHAPE  geometry = lagrange(1)  quadrature = gauss(4) }
trial u : V  test v : V
def flux(f) = dot(grad(f), n)
operator a = dot(grad(u), grad(v)) * dx - flux(u) * v * ds
  + (avg(9 / h) * jump(u) * jump(v) - (jump(flux(u)) * jump(v) + jump(flux(v)) * jump(u)) / 2) * dS
operator load = v * dx
operator one = inverse_mass(v * dx)
operator jumps = jump(u)^2 * dS
"""


def fan(rng, shape, count=5):
    """Two layers of cells about the z axis, each collapsed there, and their vertices' numbers."""
    dim = VERTICES[shape].shape[1]
    origins = [[i, 0, z][:dim] for i in range(count) for z in range(dim - 1)]
    grid = np.array([(o + VERTICES[shape])[rng.choice(symmetries(shape))] for o in origins])
    step, radius, z = grid[..., 0] % count, grid[..., 1], grid[..., -1] * (dim - 2)
    angle = 2 * np.pi * step / count
    cells = np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=-1)[..., :dim]
    return cells, (radius * (1 + step) + 100 * z).astype(int)


@pytest.mark.parametrize(
    ("shape", "device", "options"),
    [
        ("quad", "cpu", "--cut coefficients"),
        ("quad", "cuda", "--precision f32"),
        ("hex", "cpu", ""),
        *[("quad", "cpu", f"--cut {cut}") for cut in ["written", "recompute"] * LONG],
    ],
)
def test_the_laplacian_on_a_fan(build, rng, shape, device, options):
    """Any number of cells may meet in a collapsed face, which is no boundary."""
    context = Context(build(LAPLACE, *target(device), *options.split(), SHAPE=shape), device)
    cells, numbers = fan(rng, shape)
    context.set_block(cells).set_vertices(numbers)
    tolerance = 1e4 * np.finfo(context.real).eps
    assert_close(context.apply("one"), np.ones(context.space_size()), tolerance)
    for is_continuous in [False, True]:
        if is_continuous:
            context.call("build_map", "V")
            x = rng.normal(size=context.space_size())
            assert context.apply("jumps", x).item() < tolerance**2
            on_axis = np.flatnonzero(np.all(context.nodes()[:, :2] == 0, axis=1))
            heights = context.nodes()[np.intersect1d(on_axis, context.boundary_dofs()), -1]
            assert set(heights) == ({0, 2} if shape == "hex" else set())
        u = np.sum(context.nodes() ** 2, axis=1)
        assert_close(context.apply("a", u), -2 * context.dim * context.apply("load"), tolerance)


def test_a_face_may_collapse_as_the_mesh_moves(build):
    context = Context(build(MEASURES, "-O1", SHAPE="quad"))
    context.set_block([VERTICES["quad"]]).set_vertices(range(4))
    for corner, area in [(1, 1), (0, 0.5), (1, 1)]:
        context.set_block([[[0, 0], [1, 0], [0, 1], [corner, 1]]])
        assert_close(context.apply("outflow"), area)


def test_neighbours_must_collapse_alike(build):
    points = np.array([*VERTICES["tet"], [0, 0, -1]])
    numbers = np.array([[0, 1, 2, 2, 3, 3, 3, 3], [2, 0, 1, 1, 4, 4, 4, 4]])
    context = Context(build(MEASURES, "-O1", SHAPE="hex"))
    context.set_block(points[numbers]).set_vertices(numbers)
    assert_fails(GEOMETRY, "collapse alike", context.apply, "rim")
