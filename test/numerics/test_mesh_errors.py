"""Meshes that are not valid, and wrong calls: each is named, and changes nothing."""

from ctypes import byref, c_int64

import numpy as np
import pytest
from conforming import MIXED, Mesh, affine_images, symmetries
from meshes import SHAPES, VERTICES, equispaced_nodes, lattice
from nek import ARGUMENT, GEOMETRY, NOT_SET, Context, assert_fails, call

SPACES = """
const P = 3
space V = lagrange(P)
space M = modified(P)
space O = orthogonal(P)
space C = lagrange(0)
field k : V
"""


def context_for(build, shapes, extra="", degree=1):
    geometry = f"lagrange({degree}, nodes = equispaced)"
    blocks = "".join(f"block {s}s {{ shape = {s}  geometry = {geometry} }}\n" for s in shapes)
    return Context(build(SPACES + blocks + extra + " operator total = k * dx", "-O0"))


def from_points(build, points, **cells):
    """Cells are given by block, as indices of points."""
    context = context_for(build, [block[:-1] for block in cells])
    for block, vertices in cells.items():
        context.set_block(np.array(points, float)[vertices], block).set_vertices(vertices, block)
    return context


def assert_refused(context, message, space="V", status=GEOMETRY):
    size = context.space_size(space)
    assert_fails(status, message, context.call, "build_map", space)
    assert context.space_size(space) == size


@pytest.fixture
def mesh(rng):
    return Mesh(rng, MIXED[2], [2, 2])


@pytest.fixture
def context(build, mesh):
    return mesh.set(context_for(build, mesh.shapes))


def test_wrong_vertices_keep_the_old_ones(context, mesh):
    numbers = mesh.numbers["tri"].copy()
    message = "`count` is 9 but must be 12: block `tris` has 4 elements with 3 vertices"
    assert_fails(ARGUMENT, message, context.set_vertices, numbers[1:], "tris")
    assert_fails(ARGUMENT, "`vertices` is null", context.call, "set_vertices", "tris", None, 12)
    numbers[2, 1] = -5
    message = "vertex 1 of element 2 of block `tris` has the negative number -5"
    assert_fails(ARGUMENT, message, context.set_vertices, numbers, "tris")
    context.call("build_map", "V")
    assert context.space_size() == 49


def test_a_new_size_unsets_vertices_ghosts_and_tags(context, mesh):
    context.set_tag("left", mesh.side(0, 0))
    context.call("set_ghosts", "tris", 4)
    context.set_block(mesh.coordinates["tri"][1:], "tris")
    assert_refused(context, "the vertices of block `tris` are not set", status=NOT_SET)
    mesh.set(context).call("build_map", "V")
    assert_fails(NOT_SET, "tag `left` is not set", context.boundary_dofs, "left")
    assert len(context.boundary_dofs()) == 24


@pytest.mark.parametrize("count", [-1, 5])
def test_ghosts_out_of_range(context, count):
    message = f"`n_ghosts` is {count} but must be from 0 to 4"
    assert_fails(ARGUMENT, message, context.call, "set_ghosts", "tris", count)


@pytest.mark.parametrize(
    ("space", "reason"),
    [
        ("O", "belong to whole elements"),
        ("C", "no node at some vertex"),
        ("element", ""),
        ("points", ""),
    ],
)
def test_spaces_that_cannot_be_continuous(context, space, reason):
    assert_refused(context, f"space `{space}` cannot be continuous on .*{reason}", space, ARGUMENT)
    assert_fails(ARGUMENT, "has no DoFs on faces", context.boundary_dofs, None, space)


@pytest.mark.parametrize(
    ("middle", "status", "message"),
    [((0, -0.9), ARGUMENT, "do not determine it there"), ((0.1, -1), GEOMETRY, "nodes differ")],
)
def test_listed_nodes_that_do_not_conform(rng, build, tmp_path, middle, status, message):
    nodes = lattice([3, 3]) - 1.0
    nodes[1] = middle
    np.savetxt(path := tmp_path / "nodes.txt", nodes)
    context = context_for(build, ["quad"], f'space L = lagrange(2, nodes = "{path}")')
    assert_refused(Mesh(rng, ("quad",), [3, 3]).set(context), message, "L", status)


@pytest.mark.parametrize("space", "VM")
def test_degrees_that_differ(build, space):
    """The two have no DoFs inside the face; it is its edges that differ."""
    blocks = """
    block a { const P = 1  shape = tet  geometry = affine }
    block b { const P = 2  shape = tet  geometry = affine }
    """
    context = Context(build(SPACES + blocks + "operator total = k * dx", "-O0"))
    context.set_block([VERTICES["tet"]], "a").set_vertices([5, 6, 7, 8], "a")
    context.set_block([VERTICES["tet"] * [1, 1, -1]], "b").set_vertices([5, 6, 7, 9], "b")
    message = (
        r"face \(5, 6, 7\) of element 0 of block `b` and element 0 of block `a`: their degrees"
    )
    assert_refused(context, message, space)


def test_collapsed_vertices_that_disagree(build):
    points = [*VERTICES["tet"], [0, 0, -1]]
    context = from_points(build, points, tets=[[0, 1, 2, 3], [2, 0, 1, 4]])
    message = r"face \(0, 1, 2\) of element 1 .* collapsed vertices disagree; call nek_orient"
    assert_refused(context, message, "M")
    context.set_field("k", np.ones(40))
    assert_fails(ARGUMENT, "must turn, but field `k` is set", context.call, "orient")
    context.call("build_map", "V")
    assert_fails(ARGUMENT, "must turn, but the map of space `V` is set", context.call, "orient")
    assert np.array_equal(context.node_order((2, 4), "tets"), [range(4)] * 2)


def test_elements_do_not_turn_under_constraints(build):
    vertices = [[0, 1, 2, 3], [2, 0, 1, 4]]
    context = context_for(build, ["tet"], "trial u : V  test v : V  operator mass = u * v * dx")
    context.set_block(np.array([*VERTICES["tet"], [0, 0, -1]])[vertices], "tets")
    context.set_vertices(vertices, "tets")
    context.constrain("mass", context.boundary_dofs())
    message = "must turn, but a constraint of operator `mass` is set"
    assert_fails(ARGUMENT, message, context.call, "orient")
    context.constrain("mass", [])
    context.call("orient")


def test_a_face_of_three_elements(build):
    points = [[0, 0], [1, 0], [0, 1], [0, -1], [1, 2]]
    context = from_points(build, points, tris=[[0, 1, 2], [1, 0, 3], [4, 0, 1]])
    message = r"not manifold: face \(0, 1\) of element 2 .* of element 0 .* and of element 1"
    assert_refused(context, message)


def test_a_quadrilateral_against_triangles(build):
    points = np.array([*VERTICES["hex"], [0.5, 0.5, 2]])
    points[7, 2] += 0.1
    context = from_points(build, points, hexs=[range(8)], tets=[[4, 5, 7, 8], [4, 6, 7, 8]])
    assert_refused(context, r"face \(4, 5, 6, 7\) of element 0 .* cannot meet triangles")


def test_diagonals_that_cross(build):
    points = [*VERTICES["pyr"], [0, 0, -1]]
    tets = [[0, 1, 3, 4], [0, 2, 3, 4], [0, 1, 2, 5], [1, 2, 3, 5]]
    assert_refused(from_points(build, points, tets=tets), "overlaps .* the edges cross")


@pytest.mark.parametrize("shape", ["quad", "hex"])
def test_a_hanging_node(build, shape):
    unit = VERTICES[shape]
    dim = unit.shape[1]
    cells = np.array([2 * unit - 2 * np.eye(dim)[0], *(unit + box for box in lattice([2] * dim))])
    points, vertices = np.unique(cells.reshape(-1, dim), axis=0, return_inverse=True)
    points = points @ (np.eye(dim) + 0.3 * np.tri(dim)) + 100
    context = from_points(build, points, **{f"{shape}s": vertices.reshape(cells.shape[:2])})
    assert_refused(context, "of element 0 of block .* overlaps .* a node hangs there")


def bent(build, shape, cells, degree, offsets=0):
    """Affine cells under a smooth map. Vertices in one place have one number, plus `offsets`."""
    cells = np.array(cells, float)
    nodes = affine_images(shape, cells, equispaced_nodes(shape, degree))
    nodes += 0.2 * np.sin(0.5 * np.roll(nodes, 1, axis=-1) + 1)
    numbers = np.unique(cells.reshape(-1, cells.shape[-1]), axis=0, return_inverse=True)[1]
    context = context_for(build, [shape], degree=degree).set_block(nodes, f"{shape}s")
    context.set_vertices(numbers.reshape(cells.shape[:2]) + offsets, f"{shape}s")
    return context


@pytest.mark.parametrize(("shape", "degree"), [("quad", 2), ("quad", 5), ("hex", 2)])
def test_a_node_that_hangs_on_a_curved_face(build, shape, degree):
    unit = VERTICES[shape]
    dim = unit.shape[1]
    cells = [2 * unit - 2 * np.eye(dim)[0], *(unit + box for box in lattice([2] * dim))]
    assert_refused(bent(build, shape, cells, degree), "overlaps .* a node hangs there")

    # A curved crack, whose sides share the vertex at the origin.
    cells = np.array([unit - np.eye(dim)[0], unit])
    offsets = 100 * np.any(cells != 0, axis=-1) * [[0], [1]]
    bent(build, shape, cells, degree, offsets).call("build_map", "V")


def test_curved_triangles_that_do_not_fit(build):
    points = np.array([*VERTICES["pyr"], [0, 0, -1], [0.3, 0.3, 0]]) * 2
    crossed = [[0, 1, 3, 4], [0, 2, 3, 4], [0, 1, 2, 5], [1, 2, 3, 5]]
    split = [[0, 1, 2, 4], [0, 1, 6, 5], [1, 2, 6, 5], [2, 0, 6, 5]]
    for tets in [crossed, split]:
        assert_refused(bent(build, "tet", points[tets], 2), "overlaps .* the edges cross")


def test_a_ring_of_two_elements(build):
    share, radius = equispaced_nodes("quad", 2).T
    half = (1 + radius) * [np.cos(np.pi * share), np.sin(np.pi * share)]
    context = context_for(build, ["quad"], degree=2).set_block([half.T, -half.T], "quads")
    context.set_vertices([[0, 1, 2, 3], [1, 0, 3, 2]], "quads")
    assert_refused(context, r"face \(0, 1\) of element 1 .* is curved otherwise in element 0")


def test_a_node_that_hangs_between_two_crowded_vertices(build):
    """Each end of the edge has 200 more faces."""
    points, tris = [[0, 0], [2, 0], [1, 0], [1, 1], [1, -1]], [[0, 1, 3], [0, 2, 4], [2, 1, 4]]
    for end, sign in [(0, -1), (1, 1)]:
        for height in np.arange(100) / 100:
            tris.append([end, len(points), len(points) + 1])
            points += [[2 * end + sign, height], [2 * end + sign, height + 0.005]]
    assert_refused(from_points(build, points, tris=tris), "a node hangs there")
    from_points(build, points, tris=tris[1:]).call("build_map", "V")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_cell_that_is_listed_twice(build, shape):
    for order in symmetries(shape):
        cells = {f"{shape}s": [sorted(order), order]}
        assert_refused(from_points(build, VERTICES[shape], **cells), "the mesh overlaps itself")


def test_a_mesh_that_folds_as_it_moves(build):
    points, tris = np.array([[0, 0], [1, 0], [0, 1], [1, 1.0]]), [[0, 1, 2], [1, 2, 3]]
    context = from_points(build, points, tris=tris)
    context.call("build_map", "V")
    context.set_field("k", np.ones(16))
    context.set_block((points * [-1, 1])[tris], "tris")
    assert context.apply("total").item() == pytest.approx(1)
    points[3] = 0.2
    context.set_block(points[tris], "tris")
    message = r"element 0 of block `tris` lies on the inner side of face \(1, 2\) of element 1"
    assert_fails(GEOMETRY, message, context.apply, "total")


def test_a_crack_is_no_fault(build):
    points = [[0, 0], [1, 0], [0, 1], [1, 0], [0, -1]]
    context = from_points(build, points, tris=[[0, 1, 2], [0, 3, 4]])
    context.call("build_map", "V")
    assert context.space_size() == 19


@pytest.mark.parametrize("opening", [1e-6, 1e-4, 3e-3])
def test_a_curved_crack_may_open(build, opening):
    cells = lattice([2, 2])[:, None] + equispaced_nodes("quad", 2)
    vertices = (lattice([2, 2])[:, None] + lattice([2, 2])) @ [1, 3]
    vertices[2, 0] = 77
    cells[2, :3, 1] += opening * (1 - cells[2, :3, 0])
    cells[..., 1] += 0.3 * cells[..., 0] ** 2
    source = """
    space V = lagrange(2)
    block cells { shape = quad  geometry = lagrange(2) }
    trial u : V
    operator a = u * dx
    """
    context = Context(build(source)).set_block(cells)
    context.set_vertices(vertices)
    context.call("build_map", "V")
    assert context.space_size() == 27


def test_vertices_in_another_order_than_the_coordinates(rng, build):
    mesh = Mesh(rng, ("hex",), [2, 2, 2])
    mesh.numbers["hex"] = mesh.numbers["hex"][:, [0, 1, 3, 2, 4, 5, 7, 6]]
    assert_refused(mesh.set(context_for(build, ["hex"])), "in the order of the coordinates")


def test_a_vertex_twice_by_mistake(build):
    context = from_points(build, VERTICES["quad"], quads=[range(4)])
    context.set_vertices([0, 0, 1, 2], "quads")
    assert_refused(context, "element 0 of block `quads` has vertex 0 twice")


@pytest.mark.parametrize("across", [1, 2, 3])
def test_only_a_rigid_period_may_be_thin(rng, build, across):
    mesh = Mesh(rng, ("quad",), [across, 2], periodic=[0])
    angle, radius = mesh.grid["quad"][..., :1] / across, mesh.grid["quad"][..., 1:] + 1
    mesh.coordinates["quad"] = radius * np.concatenate([np.cos(angle), np.sin(angle)], axis=-1)
    context = mesh.set(context_for(build, ["quad"]))
    context.call("build_map", "V")
    assert context.space_size() == 3 * across * 7

    mesh = Mesh(rng, ("tri",), [across, 2], periodic=[0])
    grid = mesh.grid["tri"]
    mesh.coordinates["tri"] = grid * (1 + grid[..., :1] / 4)
    context = mesh.set(context_for(build, ["tri"]))
    if across == 1:
        assert_refused(context, "same vertex numbers but not the same shape.*three elements across")
    else:
        context.call("build_map", "V")
        assert context.space_size() == 3 * across * 7


def test_wrong_tags_keep_the_old_one(context, mesh):
    left = mesh.side(0, 0)
    context.set_tag("left", left)
    before = context.boundary_dofs("left")
    far = mesh.number(np.array([[0, 0], [2, 2]]))
    for faces, message in [
        (
            [left[0], [*far, -1, -1]],
            rf"face 1 of tag `left`, with vertices \({far[0]}, {far[1]}\), is not",
        ),
        ([[far[0], 12]], "which has no vertex 12"),
        ([[-1, -1]], "is not in the mesh"),
        ([range(5)], "`count` is 5 but must be 1, 2, 3 or 4 times `n_faces`, which is 1"),
    ]:
        assert_fails(ARGUMENT, message, context.set_tag, "left", faces)
    assert_fails(ARGUMENT, "`n_faces` is -1", context.call, "set_tag", "left", -1, None, 0)
    assert_fails(ARGUMENT, "`tag` is null", context.set_tag, None, left)
    assert np.array_equal(context.boundary_dofs("left"), before)

    for shape in mesh.shapes:
        context.set_vertices(mesh.numbers[shape] + 1, f"{shape}s")
    assert_fails(ARGUMENT, "of tag `left`.* not in the mesh", context.boundary_dofs, "left")


def test_a_tag_must_tell_periodic_faces_apart(rng, build):
    mesh = Mesh(rng, ("quad",), [2, 1], periodic=[0])
    context = mesh.set(context_for(build, ["quad"]))
    wall = mesh.side(1, 0)
    assert_fails(ARGUMENT, "could be any of 2 faces", context.set_tag, "wall", wall[:1])
    context.set_tag("wall", wall)
    context.call("build_map", "V")
    assert len(context.boundary_dofs("wall")) == 6


def test_wrong_getters(context):
    assert_fails(NOT_SET, "has no map on block `tris`", context.get_map, 40, "M", "tris")
    context.call("build_map", "M")
    assert_fails(ARGUMENT, "`count` is 39 but must be 40", context.get_map, 39, "M", "tris")
    room, count = np.full(40, -7, np.int32), c_int64(-7)
    assert_fails(ARGUMENT, "`signs` is null", context.call, "get_map", "tris", "M", room, None, 40)
    message = "`capacity` is 23 but space `M` has 24 DoFs"
    assert_fails(
        ARGUMENT, message, context.call, "boundary_dofs", "M", None, room, 23, byref(count)
    )
    assert_fails(ARGUMENT, "must be 12", context.call, "get_node_order", "tris", room, 40)
    assert {*room, count.value} == {-7}


def test_wrong_element_orders():
    values, order = np.array([0, 1, np.nan, 2]), np.zeros(2, np.int64)
    call("order_elements", 3, 0, None, 0, None)
    assert_fails(ARGUMENT, "`dim` is 4", call, "order_elements", 4, 1, values, 4, order)
    assert_fails(ARGUMENT, "does not suit 2", call, "order_elements", 3, 2, values, 4, order)
    assert_fails(GEOMETRY, "element 1 has", call, "order_elements", 1, 2, values, 4, order)


def test_an_empty_mesh(build):
    context = context_for(build, ["tet"]).set_block(np.zeros((0, 4, 3)), "tets")
    context.set_vertices([], "tets")
    context.call("orient")
    context.call("build_map", "M")
    assert context.space_size("M") == len(context.boundary_dofs(None, "M")) == 0
    context.get_map(0, "M", "tets")
