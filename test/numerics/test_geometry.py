"""Which elements nek_set_block takes, and what it says of the others."""

import numpy as np
import pytest
from meshes import SHAPES, VERTICES, VOLUMES, equispaced_nodes, rotations, skewed_cells
from nek import GEOMETRY, Context, Error, assert_close

SOURCE = """
const SHAPE = tri
const GEOMETRY = affine
block cells { shape = SHAPE  geometry = GEOMETRY }
operator volume = 1 * dx
"""
GEOMETRIES = ["affine", "lagrange(1)"]


@pytest.fixture
def create(build):
    return lambda shape, geometry: Context(build(SOURCE, SHAPE=shape, GEOMETRY=geometry))


def assert_rejected(context, rng, shape, cell, message):
    """The bad cell is one of many, and the context keeps the block that it had."""
    context.set_block([VERTICES[shape]])
    cells = skewed_cells(rng, shape, 700)
    cells[601] = cell
    with pytest.raises(Error, match=f"element 601 of block `cells` {message}") as error:
        context.set_block(cells)
    assert error.value.status == GEOMETRY
    assert_close(context.apply("volume"), VOLUMES[shape])


def test_a_mirrored_triangle_has_a_positive_area(create):
    context = create("tri", "affine").set_block([[[0, 0], [0, 1], [1, 0]]])
    assert_close(context.apply("volume"), 0.5)


@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_extreme_but_valid_cells(create, rng, shape, geometry):
    context = create(shape, geometry)
    dim = VERTICES[shape].shape[1]
    turns = rotations(rng, 20, dim)
    # The cell's widths, its distance from the origin, and the error that rounding then causes.
    for widths, distance, tolerance in [
        ([1e-30, 1e-30, 1e-30], 0, 1e-13),
        ([1e30, 1e30, 1e30], 0, 1e-13),
        ([1e-9, 1, 1], 10, 1e-4),
        ([1e-7, 1e-3, 1], 10, 1e-4),
        ([1e-2, 1e-2, 1e-2], 1e7, 1e-5),
    ]:
        context.set_block(VERTICES[shape] * widths[:dim] @ turns + distance)
        volume = len(turns) * VOLUMES[shape] * np.prod(widths[:dim])
        assert_close(context.apply("volume"), volume, tolerance, f"{widths} at {distance}")


@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_flat_cells(create, rng, shape, geometry):
    """Turned and shifted, they are flat only to rounding."""
    context = create(shape, geometry)
    dim = VERTICES[shape].shape[1]
    for turn, distance in zip(rotations(rng, 4, dim), [0, 0.3, 1e3, 1e7], strict=True):
        flat = (VERTICES[shape] @ rotations(rng, 1, dim)[0] * [0, 1, 1][:dim]) @ turn + distance
        assert_rejected(context, rng, shape, flat, "is degenerate")


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_coordinates_are_finite(create, rng, value):
    cell = VERTICES["hex"].copy()
    cell[7, 2] = value
    assert_rejected(
        create("hex", "affine"), rng, "hex", cell, "has a coordinate that is not finite"
    )


def test_a_volume_that_overflows(create, rng):
    assert_rejected(create("tet", "affine"), rng, "tet", VERTICES["tet"] * 1e200, "is too large")


@pytest.mark.parametrize("shape", ["quad", "hex", "prism", "pyr"])
def test_vertices_numbered_around_a_face_are_tangled(create, rng, shape):
    cell = VERTICES[shape].copy()
    cell[[2, 3]] = cell[[3, 2]]
    assert_rejected(create(shape, "lagrange(1)"), rng, shape, cell, "is tangled")


# Gmsh's reference cells, from its manual; VTK lists their vertices alike.
GMSH_VERTICES = {
    "quad": [[-1, -1], [1, -1], [1, 1], [-1, 1]],
    "hex": [[x, y, z] for z in (-1, 1) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]],
    "prism": [[x, y, z] for z in (-1, 1) for x, y in [(0, 0), (1, 0), (0, 1)]],
    "pyr": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [0, 0, 1]],
}


@pytest.mark.parametrize("geometry", ["affine", "lagrange(1)"])
@pytest.mark.parametrize("shape", GMSH_VERTICES)
def test_the_order_of_vtk_and_gmsh_is_recognised(create, rng, shape, geometry):
    cell = np.array(GMSH_VERTICES[shape], float)
    cell = cell @ (np.eye(cell.shape[1]) + rng.uniform(-0.2, 0.2, 2 * cell.shape[1:]))
    context = create(shape, geometry)
    with pytest.raises(Error, match="order of VTK and Gmsh: take them in the order") as refusal:
        context.set_block([cell])
    order = str(refusal.value).split("them in the order")[1].split(",")[0].split()
    context.set_block([cell[[int(node) for node in order]]])


def test_curved_cells_with_their_vertices_first_are_recognised(create):
    context = create("tri", "lagrange(2)")
    with pytest.raises(Error, match="order of VTK and Gmsh, with the vertices first"):
        context.set_block([[[0, 0], [1, 0], [0, 1], [0.5, -0.1], [0.6, 0.5], [0, 0.5]]])
    with pytest.raises(Error, match="is tangled") as refusal:
        context.set_block([[[0, 0], [0.5, 0.6], [1, 0], [0, 0.5], [0.5, 0.5], [0, 1]]])
    assert "VTK" not in str(refusal.value)


def test_a_quad_that_is_tangled_only_near_a_corner(create, rng):
    dart = [[0, 0], [1, 0], [0, 1], [0.49, 0.49]]
    assert_rejected(create("quad", "lagrange(1)"), rng, "quad", dart, "is tangled")


def test_an_edge_that_curves_through_the_cell(create):
    context = create("tri", "lagrange(2)")
    with pytest.raises(Error, match="element 0 of block `cells` is tangled"):
        context.set_block([[[0, 0], [0.5, 0.6], [1, 0], [0, 0.5], [0.5, 0.5], [0, 1]]])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_narrow_fold_is_found_wherever_it_is(create, rng, shape):
    """At the height s along some direction, det J is (s - place)^2 + or - 1e-4."""
    context, nodes = create(shape, "lagrange(3, nodes = equispaced)"), equispaced_nodes(shape, 3)
    for turn in [np.eye(nodes.shape[1]), *rotations(rng, 9, nodes.shape[1])]:
        cell = nodes @ turn
        heights = cell[:, 0] - np.quantile(cell[:, 0], rng.uniform(0.1, 0.9))
        cell[:, 0] = heights**3 / 3 + 1e-4 * heights
        context.set_block([cell])
        cell[:, 0] -= 2e-4 * heights
        with pytest.raises(Error, match="is tangled"):
            context.set_block([cell])


@pytest.mark.parametrize("thickness", [1, 1e-7])
@pytest.mark.parametrize(
    ("shape", "vertex"), [("quad", 3), ("hex", 5), ("hex", 7), ("prism", 5), ("pyr", 3)]
)
def test_an_affine_block_rejects_a_moved_vertex(create, rng, shape, vertex, thickness):
    cell = VERTICES[shape].copy()
    cell[vertex, 0] += 1e-5
    cell[:, 0] *= thickness
    cell = cell @ rotations(rng, 1, cell.shape[1])[0]
    message = rf"is not an affine image .* vertex {vertex} .* `geometry = lagrange\(1\)`"
    assert_rejected(create(shape, "affine"), rng, shape, cell, message)
    create(shape, "lagrange(1)").set_block([cell])


def test_an_affine_block_takes_vertices_of_eleven_digits(create, rng):
    cells = skewed_cells(rng, "hex", 50)
    exact = create("hex", "affine").set_block(cells).apply("volume")
    assert_close(create("hex", "affine").set_block(cells.round(11)).apply("volume"), exact, 1e-10)
