"""Continuous maps, turns, tags and boundaries, on meshes that are valid.

A map is right if any function is continuous, and has as many DoFs as the mesh has distinct nodes.
Those are found from the grid that the mesh was cut from, which libnek never sees.
"""

import itertools

import numpy as np
import pytest
from conforming import MIXED, Mesh, affine_images, symmetries
from meshes import SHAPES, VERTICES, equispaced_nodes, lattice
from nek import GEOMETRY, Context, Error, assert_close, assert_fails, call
from simulator import target

FAMILIES = ["lagrange", "modified"]
# The space W has no map, and so shows each element's own values.
SAMPLE = """
space W = lagrange({degree}, nodes = equispaced)
{blocks}
trial u : V
operator sample = interpolate(u, W)
"""


def sampler(build, mesh, space, degree, device="cpu", blocks=None):
    source = f"space V = {space}" + SAMPLE.format(degree=degree, blocks=blocks or mesh.blocks())
    return Context(build(source, "-O0", *target(device)), device)


def assert_continuous(rng, context, mesh, degree):
    classes = mesh.classes(mesh.grid_nodes(context, degree))
    assert context.space_size() == classes.max() + 1
    values = context.apply("sample", rng.normal(size=context.space_size()))
    shared = np.zeros(context.space_size())
    shared[classes] = values
    assert_close(values, shared[classes], 1e-11)


def check(rng, build, mesh, family, degree=4, device="cpu"):
    context = mesh.set(sampler(build, mesh, f"{family}({degree})", degree, device))
    if family == "modified":
        context.call("orient")
    context.call("build_map", "V")
    assert_continuous(rng, context, mesh, degree)
    return context


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dim", MIXED)
def test_mixed_curved_meshes_are_continuous(rng, build, device, family, dim):
    mesh = Mesh(rng, MIXED[dim], [3, 2, 2][:dim], degree=2, bend=0.02)
    check(rng, build, mesh, family, 3 if device == "cuda" else 5, device)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("shape", SHAPES[1:])
def test_one_shape_with_empty_blocks(rng, build, family, shape):
    dim = VERTICES[shape].shape[1]
    mesh = Mesh(rng, (shape,), [2] * dim)
    blocks = Mesh(rng, MIXED[dim], [2] * dim).blocks()
    context = sampler(build, mesh, f"{family}(4)", 4, blocks=blocks)
    for other in MIXED[dim]:
        context.set_block(np.zeros((0, len(VERTICES[other]), dim)), f"{other}s")
    mesh.set(context).call("orient")
    context.call("build_map", "V")
    assert_continuous(rng, context, mesh, 4)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dim", MIXED)
def test_periodic_meshes_of_any_width(rng, build, family, dim):
    for counts in itertools.product([1, 2, 3], repeat=dim):
        for periodic in [range(dim), np.flatnonzero(rng.integers(2, size=dim))]:
            check(rng, build, Mesh(rng, MIXED[dim], counts, periodic=periodic), family)


@pytest.mark.parametrize("across", [1, 2])
def test_thin_periodic_tetrahedra(rng, build, across):
    mesh = Mesh(rng, ("tet",), [across] * 3, periodic=range(3))
    assert check(rng, build, mesh, "modified").boundary_dofs().size == 0


def quarter_turn(points):
    """Identifies the side x = 0 with the side y = 0."""
    points = np.array(points)
    on_side = points[..., 0] == 0
    points[on_side, :2] = points[on_side, 1::-1]
    return points


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dim", [2, 3])
def test_a_period_may_be_a_rotation(rng, build, family, dim):
    def identify(points):
        return quarter_turn(points) % [9, 9, 3][:dim]

    shapes = MIXED[2] if dim == 2 else ("hex",)
    mesh = Mesh(rng, shapes, [3] * dim, shear=0, identify=identify)
    check(rng, build, mesh, family)


def test_periodic_sides_need_not_be_congruent(rng, build):
    mesh = Mesh(rng, MIXED[3], [3, 3, 3], periodic=range(3))
    for coordinates in mesh.coordinates.values():
        coordinates[..., 1] *= 1 + coordinates[..., 0] / 4
    mesh.bend = 1
    check(rng, build, mesh, "lagrange", 3)


def test_elements_that_meet_only_at_edges_and_vertices(rng, build):
    mesh = Mesh(rng, ("hex",), [3, 3, 3])
    is_kept = mesh.grid["hex"].min(axis=1).sum(axis=1) % 2 == 0
    for arrays in (mesh.grid, mesh.numbers, mesh.coordinates):
        arrays["hex"] = arrays["hex"][is_kept]
    check(rng, build, mesh, "modified")


@pytest.mark.parametrize("family", FAMILIES)
def test_unequal_degrees_conform_across_turned_blocks(rng, build, family):
    blocks = """
    block a { const P = 3  const Q = 4  shape = hex  geometry = affine }
    block b { const P = 4  const Q = 3  shape = hex  geometry = affine }
    """
    source = f"const P = 1  const Q = 1  space V = {family}(P, Q, 2)"
    context = Context(build(source + SAMPLE.format(degree=4, blocks=blocks), "-O0"))
    mesh = Mesh(rng, ("hex",), [2, 2, 2])
    corners = VERTICES["hex"]
    boxes = lattice([2, 2, 2]).reshape(2, 4, 1, 3)
    # Block b has its first two directions exchanged, and all elements are mirrored at random.
    grids = [
        half + abs(cell - rng.integers(2, size=(4, 1, 3)))
        for half, cell in zip(boxes, [corners, corners[:, [1, 0, 2]]], strict=True)
    ]
    for block, grid in zip("ab", grids, strict=True):
        context.set_block(mesh.place(grid), block).set_vertices(mesh.number(grid), block)
    context.call("build_map", "V")
    assert context.space_size() == 7 * 9 * 5
    points = affine_images("hex", np.vstack(grids), equispaced_nodes("hex", 4)).reshape(-1, 3)
    classes = mesh.classes(points.round(9) + 0.0)
    values = context.apply("sample", rng.normal(size=context.space_size()))
    assert_close(values, (np.bincount(classes, values) / np.bincount(classes))[classes])


def test_unequal_modified_degrees_on_prisms(rng, build):
    mesh = Mesh(rng, ("prism",), [2, 2, 2])
    context = mesh.set(sampler(build, mesh, "modified(4, 3, 4)", 4))
    context.call("orient")
    context.call("build_map", "V")
    assert context.space_size() == 9 * 9 * 7
    classes = mesh.classes(mesh.grid_nodes(context, 4))
    values = context.apply("sample", rng.normal(size=context.space_size()))
    assert_close(values, (np.bincount(classes, values) / np.bincount(classes))[classes])


def test_a_space_may_be_missing_from_a_block(rng, build):
    mesh = Mesh(rng, ("tri", "quad"), [3, 3])
    grid = np.sort(mesh.grid["quad"].view("f8,f8"), axis=1).view(float)
    mesh.numbers["quad"], mesh.coordinates["quad"] = mesh.number(grid), mesh.place(grid)
    forms = "trial u : V  test v : V  operator mass on quads = u * v * dx"
    context = mesh.set(Context(build("space V = lagrange(2, 3)" + mesh.blocks() + forms, "-O0")))
    context.call("build_map", "V")
    # Five quadrilaterals, of which the middle one touches the others at its vertices.
    assert context.space_size() == 5 * 12 - 4


def test_gmsh_and_listed_nodes(rng, build, tmp_path):
    """Vertices are given in the order of the geometry's nodes, and turn with them."""
    mesh = Mesh(rng, MIXED[3], [2, 2, 2], degree=2, bend=0.02)
    source = "space V = modified(3)  space L = lagrange(3, nodes = gmsh)\n"
    blocks, orders = "", {}
    for shape in mesh.shapes:
        nodes = equispaced_nodes(shape, 2)
        orders[shape] = order = rng.permutation(len(nodes))
        np.savetxt(path := tmp_path / f"{shape}.txt", 2 * nodes[order] - 1)
        blocks += f'block {shape}s {{ shape = {shape}  geometry = lagrange(2, nodes = "{path}") }}'
    context = Context(build(source + SAMPLE.format(degree=3, blocks=blocks), "-O0"))
    for shape, order in orders.items():
        is_vertex = np.all(equispaced_nodes(shape, 2) % 1 == 0, axis=1)
        vertices = (np.cumsum(is_vertex) - 1)[order[is_vertex[order]]]
        context.set_block(mesh.coordinates[shape][:, order], f"{shape}s")
        context.set_vertices(mesh.numbers[shape][:, vertices], f"{shape}s")
    context.call("orient")
    points = context.nodes("W")
    values_at = {}
    for space in "VLW":
        context.call("build_map", space)
        if space == "V":
            values = context.apply("sample", rng.normal(size=context.space_size()))
        else:
            values_at[space] = context.nodes(space)
    indices = np.concatenate(
        [
            context.get_map(len(mesh.grid[s]) * len(equispaced_nodes(s, 3)), "W", f"{s}s")[0]
            for s in mesh.shapes
        ]
    )
    assert_close(values_at["W"][indices], points)
    assert_close(values, (np.bincount(indices, values) / np.bincount(indices))[indices])
    assert_close(np.sort(values_at["L"], axis=0), np.sort(values_at["W"], axis=0))
    assert context.space_size() == len(np.unique(points.round(8) + 0.0, axis=0))


def test_dofs_are_numbered_by_first_touch(rng, build):
    mesh = Mesh(rng, MIXED[3], [2, 2, 2])
    context = check(rng, build, mesh, "modified")
    maps = [
        context.get_map(len(mesh.grid[s]) * len(equispaced_nodes(s, 4)), block=f"{s}s")
        for s in mesh.shapes
    ]
    indices, signs = np.hstack(maps)
    firsts = np.unique(indices, return_index=True)[1]
    assert np.all(np.diff(firsts) > 0)
    assert np.all(signs[firsts] == 1)
    assert set(signs) == {-1, 1}


def test_turns_outlast_new_coordinates_and_vertices(rng, build):
    mesh = Mesh(rng, MIXED[3], [2, 2, 2])
    context = check(rng, build, mesh, "modified")
    before = context.nodes("W")
    mesh.set(context).call("orient")
    assert np.array_equal(context.nodes("W"), before)

    # Other elements of the same number are turned again, from where they are.
    context = mesh.set(sampler(build, mesh, "modified(4)", 4))
    context.call("orient")
    for shape in mesh.shapes:
        for arrays in (mesh.grid, mesh.numbers, mesh.coordinates):
            arrays[shape] = arrays[shape][::-1]
    mesh.set(context).call("orient")
    context.call("build_map", "V")
    assert_continuous(rng, context, mesh, 4)
    assert_close(context.nodes("W"), mesh.place(mesh.grid_nodes(context, 4)), 1e-8)


def test_orient_finds_an_order_exactly_where_there_is_one(rng, build):
    """One tetrahedron with pyramids on its faces, against a search through all its orders."""
    corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)
    faces = list(itertools.combinations(range(4), 3))
    blocks = "block pyrs { shape = pyr  geometry = affine }"
    blocks += "block tets { shape = tet  geometry = affine }"
    outcomes = []
    for apexes in itertools.product(*([None, *face] for face in faces)):
        wishes = {face: apex for face, apex in zip(faces, apexes, strict=True) if apex is not None}
        numbers, pyramids = [], []
        for i, (face, apex) in enumerate(wishes.items()):
            a, b = (vertex for vertex in face if vertex != apex)
            out = corners[list(face)].sum(axis=0)
            pyramids.append([*corners[[a, b]], *corners[[a, b]] + out, corners[apex]])
            numbers.append([a, b, 10 + 2 * i, 11 + 2 * i, apex])
        context = sampler(build, None, "modified(3)", 3, blocks=blocks)
        context.set_block(np.reshape(pyramids, (-1, 5, 3)), "pyrs").set_vertices(numbers, "pyrs")
        context.set_block([corners], "tets").set_vertices(range(4), "tets")
        is_possible = any(
            all(max(face, key=list(order).index) == apex for face, apex in wishes.items())
            for order in symmetries("tet")
        )
        outcomes.append(is_possible)
        if is_possible:
            context.call("orient")
            context.call("build_map", "V")
        else:
            message = "no order of the vertices in which element . of block"
            assert_fails(GEOMETRY, message, context.call, "orient")
    assert 0 < sum(outcomes) < len(outcomes)


def test_orient_searches_where_no_ranking_suits(rng, build):
    """Some tetrahedra of a mesh give way to pyramids, each on one face and with any apex."""
    blocks = "block pyrs { shape = pyr  geometry = affine }"
    blocks += "block tets { shape = tet  geometry = affine }"
    mesh = Mesh(rng, ("tet",), [3, 3, 1])
    grid = mesh.grid["tet"]
    tops = np.array([v[v[:, 2] == 1] for v in grid if (v[:, 2] == 1).sum() == 3])
    solved = 0
    for _ in range(20):
        triangles = np.array([rng.permutation(top) for top in tops])
        raised = triangles[:, :2] + [0, 0, 1] + rng.uniform(0, 0.2, (len(tops), 1, 3))
        pyramids = np.hstack([triangles[:, :2], raised, triangles[:, 2:]])
        numbers = np.insert(mesh.number(triangles), [2, 2], 0, axis=1)
        numbers[:, 2:4] = np.arange(2 * len(tops)).reshape(-1, 2)
        context = mesh.set(sampler(build, None, "modified(3)", 3, blocks=blocks))
        context.set_block(mesh.place(pyramids), "pyrs").set_vertices(numbers, "pyrs")
        try:
            context.call("orient")
        except Error as error:
            assert "no order of the vertices" in str(error)
            continue
        context.call("build_map", "V")
        solved += 1
    assert solved > 10


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dim", MIXED)
def test_boundary_dofs_are_those_that_show_there(rng, build, device, family, dim):
    degree = 3 if device == "cuda" else 5
    mesh = Mesh(rng, MIXED[dim], [3, 2, 2][:dim], degree=2, bend=0.02)
    context = check(rng, build, mesh, family, degree, device)
    points = mesh.grid_nodes(context, degree)
    context.set_tag("top", mesh.side(dim - 1, mesh.counts[-1]))
    context.set_tag("inside", mesh.side(0, 1))
    context.set_tag("nothing", [])
    for tag, is_on in {
        None: np.any((points == 0) | (points == mesh.counts), axis=1),
        "top": points[:, -1] == mesh.counts[-1],
        "inside": points[:, 0] == 1,
        "nothing": np.zeros(len(points), bool),
    }.items():
        dofs = context.boundary_dofs(tag)
        assert np.all(np.diff(dofs) > 0)
        assert len(dofs) == len(set(mesh.classes(points)[is_on]))
        x = rng.normal(size=context.space_size())
        x[dofs] = 0
        assert np.abs(context.apply("sample", x)[is_on]).max(initial=0) < 1e-12


@pytest.mark.parametrize("layout", ["elementwise", "interleaved(4)"])
def test_boundary_dofs_without_a_built_map(rng, build, layout):
    mesh = Mesh(rng, ("quad",), [3, 3], shear=0)
    context = mesh.set(
        sampler(build, mesh, "lagrange(2)", 2, blocks=mesh.blocks(f"layout = {layout}"))
    )
    context.set_tag("right", mesh.side(0, 3))
    on_right = np.flatnonzero(np.isclose(context.nodes()[:, 0], 1))
    assert np.array_equal(context.boundary_dofs("right"), on_right)
    context.set_map(rng.permutation(81), 81, block="quads")
    on_right = np.flatnonzero(np.isclose(context.nodes()[:, 0], 1))
    assert np.array_equal(context.boundary_dofs("right"), on_right)


def test_ghosts_have_no_boundary(build):
    blocks = "block cells { shape = seg  geometry = affine }"
    context = sampler(build, None, "lagrange(2)", 2, blocks=blocks)
    vertices = np.arange(3)[:, None] + [0, 1]
    context.set_block(vertices[..., None]).set_vertices(vertices)
    context.call("build_map", "V")
    for ghosts, expected in [(0, [0, 6]), (1, [0]), (3, [])]:
        context.call("set_ghosts", "cells", ghosts)
        assert list(context.boundary_dofs()) == expected


POISSON = """
trial u : V
test v : V
operator mass = u * v * dx
operator mass_diagonal = diagonal(mass)
operator moments = g * v * dx
operator stiffness = dot(grad(u), grad(v)) * dx
operator stiffness_diagonal = diagonal(stiffness)
operator load = -div(grad(g)) * v * dx
operator error = (u - g)^2 * dx
"""


def conjugate_gradients(context, name, b):
    diagonal = context.apply(f"{name}_diagonal")
    x, residual, direction, before = 0 * b, b, 0 * b, 1
    for _ in range(10 * b.size):
        if np.abs(residual).max() <= 1e-13 * np.abs(b).max():
            return x
        now = np.sum(residual**2 / diagonal)
        direction = residual / diagonal + now / before * direction
        image = context.apply(name, direction)
        step, before = now / np.sum(direction * image), now
        x, residual = x + step * direction, residual - step * image
    pytest.fail(f"{name} does not converge")


def poisson_error(build, mesh, family, wavy):
    """In the L2 norm, with the boundary values of the solution's projection."""
    z = f"x[{mesh.dim - 1}]"
    g = f"param wavy  let g = x[0]^3 - x[0] * x[1] * {z} + {z}^2"
    g += f" + wavy * sin(2 * x[0] + x[1] - {z})"
    source = f"space V = {family}(3)" + mesh.blocks("quadrature = gauss(5)") + g + POISSON
    context = mesh.set(Context(build(source, "-O1")))
    context.set_param("wavy", wavy)
    context.call("orient")
    context.call("build_map", "V")
    dofs = context.boundary_dofs()
    u = np.zeros(context.space_size())
    u[dofs] = conjugate_gradients(context, "mass", context.apply("moments"))[dofs]
    b = context.apply("load") - context.apply("stiffness", u)
    b[dofs] = 0
    context.constrain("stiffness", dofs)
    return np.sqrt(context.apply("error", u + conjugate_gradients(context, "stiffness", b))[0])


@pytest.mark.parametrize(("family", "dim"), [("lagrange", 2), ("modified", 2), ("modified", 3)])
def test_poisson_converges_at_the_design_order(rng, build, family, dim):
    def error(across, bend, wavy):
        mesh = Mesh(rng, MIXED[dim], [across] * dim, degree=2, bend=bend)
        return poisson_error(build, mesh, family, wavy)

    assert error(2, bend=0, wavy=0) < 1e-10
    assert np.log2(error(3, bend=0.02, wavy=1) / error(6, bend=0.02, wavy=1)) > 3.7


@pytest.mark.parametrize("dim", MIXED)
def test_the_element_order_steps_from_neighbour_to_neighbour(rng, dim):
    boxes = rng.permutation(lattice([8] * dim))
    coordinates = 1e-3 * (boxes[:, None] + lattice([2] * dim)) - 5
    order = np.empty(len(boxes), np.int64)
    call("order_elements", dim, len(boxes), coordinates, coordinates.size, order)
    assert sorted(order) == list(range(len(boxes)))
    assert np.all(np.abs(np.diff(boxes[order], axis=0)).sum(axis=1) == 1)
