"""Periodic meshes that are thin, and periods that are rotations."""

import itertools

import numpy as np
import pytest
from conforming import MIXED, Mesh
from meshes import VERTICES, lattice, rotations
from nek import GEOMETRY, LONG, Context, assert_close, assert_fails
from simulator import target

MEASURES = """
space V = lagrange(1)  space W = lagrange(3)
operator boundary = 1 * ds  operator interior = 1 * dS
"""


def blocks_for(shapes):
    return "".join(f"block {s}s {{ shape = {s}  geometry = lagrange(1) }}\n" for s in shapes)


def measured(build, cells, numbers):
    """Both are by shape. The context has its maps."""
    dim = next(iter(cells.values())).shape[-1]
    context = Context(build(blocks_for(MIXED[dim]) + MEASURES, "-O0"))
    for shape in MIXED[dim]:
        context.set_block(cells.get(shape, np.zeros((0, *VERTICES[shape].shape))), f"{shape}s")
        context.set_vertices(numbers.get(shape, []), f"{shape}s")
    for space in "VW":
        context.call("build_map", space)
    return context


@pytest.mark.parametrize("shape", ["quad", "tri", "hex", "prism", "pyr", "tet"])
def test_walls_beside_a_thin_period(build, rng, shape):
    """The coordinates are whole numbers, so that only a periodic vertex is in two places."""
    dim = VERTICES[shape].shape[1]
    for across, periodic in itertools.product([1, 2], [[dim - 1], [0], [0, dim - 1]]):
        counts = np.full(dim, 4)
        counts[periodic] = across
        walls = np.setdiff1d(range(dim), periodic)
        mesh = Mesh(rng, (shape,), counts, periodic=periodic)
        context = measured(build, mesh.grid, mesh.numbers)
        nodes = np.prod([counts[k] + (k in walls) for k in range(dim)])
        centres = counts.prod() * (shape in ("pyr", "tet"))
        assert context.space_size() == nodes + centres
        assert_close(context.apply("boundary"), 2 * np.sum(counts.prod() / counts[walls]))


def test_a_rank_may_lack_the_faces_of_a_period(build):
    """The two ghosts have an edge with the same numbers, at different heights."""
    origins = np.array([[5, 0], [5, 1], [0, 0], [1, 1]])
    cells = origins[:, None] + VERTICES["quad"]
    numbers = 2 * cells[..., 0] + cells[..., 1] % 2
    assert measured(build, {"quad": cells}, {"quad": numbers}).space_size() == 10


def pie(angle, across):
    """Triangles in rings about the origin. Ring i has `across[i]` edges, and the radius i + 1."""
    rings = [[(0, 0)]] + [
        [(i + 1, j / count) for j in range(count + 1)] for i, count in enumerate(across)
    ]
    triangles = []
    for inner, outer in itertools.pairwise(rings):
        i = j = 0
        while i + 1 < len(inner) or j + 1 < len(outer):
            is_outer = i + 1 == len(inner) or (j + 1 < len(outer) and outer[j][1] <= inner[i][1])
            triangles.append([inner[i], outer[j], outer[j + 1] if is_outer else inner[i + 1]])
            i, j = i + (not is_outer), j + is_outer
    radius, share = np.moveaxis(np.array(triangles, float), -1, 0)
    cells = radius[..., None] * np.stack([np.cos(angle * share), np.sin(angle * share)], axis=-1)
    return cells, (1000 * radius + np.rint(600 * (share % 1))).astype(int)


@pytest.mark.parametrize("degrees", [1, 10, 15, 30, 90])
@pytest.mark.parametrize("across", [[1, 1], [1, 1, 1, 2], [1, 1, 2, 2, 3], [2, 2], [2, 3, 4]])
def test_pie_slices(build, rng, degrees, across):
    """Near its apex, a narrow slice is one or two elements across."""
    angle = np.radians(degrees)
    cells, numbers = pie(angle, across)
    arc = 2 * len(across) * across[-1] * np.sin(angle / across[-1] / 2)
    order = rng.permuted(np.tile(np.arange(3), (len(cells), 1)), axis=1)
    moved = np.take_along_axis(cells, order[..., None], axis=1) @ rotations(rng, 1, 2)[0] + 3
    context = measured(build, {"tri": moved}, {"tri": np.take_along_axis(numbers, order, axis=1)})
    vertices, edges = 1 + sum(across), (3 * len(cells) + across[-1]) // 2
    assert context.space_size("W") == vertices + 2 * edges + len(cells)
    assert_close(context.apply("boundary"), arc, 1e-11)

    # As prisms, which are periodic along the axis too.
    for layers in [1, 2, 3]:
        heights = np.arange(layers)[:, None, None] + [0, 0, 1, 1, 0, 1]
        corners = [0, 1, 0, 1, 2, 2]
        prisms = np.zeros((layers, len(cells), 6, 3))
        prisms[..., :2], prisms[..., 2] = cells[:, corners], heights
        stacked = 3 * numbers[:, corners] + heights % layers
        prisms = prisms.reshape(-1, 6, 3) @ rotations(rng, 1, 3)[0]
        context = measured(build, {"prism": prisms}, {"prism": stacked})
        assert context.space_size("W") == 3 * layers * (vertices + 2 * edges + len(cells))
        assert_close(context.apply("boundary"), layers * arc, 1e-11)


def test_a_slice_whose_axis_is_in_doubt(build):
    """Its rim could as well be the sides of a rotation about its middle."""
    cells, numbers = pie(1, [2])
    message = "same vertex numbers but not the same shape"
    assert_fails(GEOMETRY, message, measured, build, {"tri": cells}, {"tri": numbers})


FLUXES = """
const SHAPE = quad
space V = lagrange(1)
block cells { shape = SHAPE  geometry = lagrange(1)  quadrature = gauss(2) }
trial u : V  trial w : V[dim]  trial s : V[dim + 2]
test v : V  test z : V[dim]  test t : V[dim + 2]
field b : V[dim]
param c = 1
def flux(f) = dot(grad(f), n)
def upwind(speed) = (speed * avg(u) + abs(speed) * jump(u) / 2) * jump(v) * dS
operator penalty = (avg(9 / h) * dot(x, x) * jump(u) * jump(v) - jump(flux(u)) * jump(v)
                    - jump(flux(v)) * jump(u)) * dS
operator entries = diagonal(penalty)
operator carried = upwind(dot(avg(b), plus(n)))
operator swirled = upwind(c * (x[0] * plus(n)[1] - x[1] * plus(n)[0]))
operator sound = (jump(u) + jump(dot(w, n))) * jump(v) * dS + avg(u) * avg(dot(z, n)) * dS
operator blown = upwind(plus(n)[0])
operator slopes = dot(jump(grad(u)), jump(grad(v))) * dS
operator vectors = dot(jump(w), jump(z)) * dS
operator systems = jump(s[1]) * jump(t[1]) * dS
operator mass = u * v * dx
operator vector_mass = dot(w, z) * dx
operator convection = dot(b, grad(u)) * v * dx
"""
SLICES = 5


class Ring:
    """A ring about the z axis, and its first slice, whose sides are spirals."""

    def __init__(self, build, rng, dim, device="cpu"):
        self.dim, self.shape = dim, MIXED[dim][0]
        mesh = Mesh(rng, (self.shape,), [2] * dim)
        self.grid = mesh.grid[self.shape]
        self.module = build(FLUXES, *target(device), SHAPE=self.shape)
        self.slice = self.context(1, device)

    def place(self, grid):
        angle = np.pi * grid[..., 0] / SLICES + 0.1 * grid[..., 1:].sum(axis=-1)
        radius = 2 + grid[..., 1]
        return np.stack([radius * np.cos(angle), radius * np.sin(angle), grid[..., -1]], -1)[
            ..., : self.dim
        ]

    def context(self, slices, device="cpu"):
        grid = np.vstack([self.grid + 2 * i * np.eye(self.dim)[0] for i in range(slices)])
        context = Context(self.module, device).set_block(self.place(grid))
        context.set_vertices(grid % [2 * slices, 9, 9][: self.dim] @ [1, 100, 1000][: self.dim])
        return context

    def spread(self, values):
        """A scalar or a vector, [component][dof], from the slice to the whole ring."""
        copies = [values.copy() for _ in range(SLICES)]
        for i, copy in enumerate(copies if len(values) > 1 else []):
            turned = (values[0] + 1j * values[1]) * np.exp(2j * np.pi * i / SLICES)
            copy[:2] = turned.real, turned.imag
        return np.hstack(copies)


@pytest.mark.parametrize(("dim", "device"), [(2, "cpu"), (3, "cpu"), *[(2, "cuda")] * LONG])
def test_fluxes_across_a_rotation_are_those_of_the_whole_ring(build, rng, dim, device):
    ring = Ring(build, rng, dim, device)
    whole, size = ring.context(SLICES), ring.slice.space_size()
    u, w, b = (rng.normal(size=(count, size)) for count in [1, dim, dim])
    ring.slice.set_field("b", b)
    whole.set_field("b", ring.spread(b))
    for name in ["penalty", "entries", "carried", "swirled", "sound"]:
        inputs = {"entries": [], "sound": [u, w]}.get(name, [u])
        expected = whole.apply(name, [row for x in inputs for row in ring.spread(x)])
        expected = expected.reshape(-1, SLICES, size)[:, 0]
        assert_close(ring.slice.apply(name, [r for x in inputs for r in x]), expected, what=name)


@pytest.mark.parametrize("dim", [2, 3])
def test_fluxes_that_compare_components_are_refused(build, rng, dim):
    ring = Ring(build, rng, dim)
    context, message = ring.slice, "no translate .* the two sides can compare only scalars"
    for name in ["blown", "slopes", "vectors", "systems"]:
        assert_fails(GEOMETRY, message, context.call, "prepare", name)

    # The swirl is then about another axis than the period.
    context.call("prepare", "swirled")
    context.set_block(ring.place(ring.grid) + 1)
    context.call("prepare", "penalty")
    assert_fails(GEOMETRY, message, context.call, "prepare", "swirled")


def test_a_map_joins_no_vectors_across_a_rotation(build, rng):
    ring = Ring(build, rng, 2)
    context, message = ring.slice, "has 2 components, which the map of space `V` would join"
    context.call("build_map", "V")
    context.set_field("b", np.ones(12))
    context.call("prepare", "mass")
    assert_fails(GEOMETRY, "`w` " + message, context.call, "prepare", "vector_mass")
    assert_fails(GEOMETRY, "`b` " + message, context.call, "prepare", "convection")
    # The caller answers for a map of its own.
    context.set_map(context.get_map(16)[0], 6)
    context.call("prepare", "vector_mass")

    # A translation is fine, until the mesh is bent.
    context = ring.context(1).set_block(ring.grid)
    context.call("build_map", "V")
    context.call("prepare", "vector_mass")
    context.set_block(ring.place(ring.grid))
    assert_fails(GEOMETRY, message, context.call, "prepare", "vector_mass")
    assert_fails(GEOMETRY, "call nek_set_vertices again", context.call, "prepare", "swirled")

    source = "space V = lagrange(1)  block cells { shape = quad  geometry = lagrange(1) }"
    ring.module = build(source + "field b : V[2]  operator total = b[0] * dx", "-O0")
    assert_fails(GEOMETRY, message, ring.context(1).call, "build_map", "V")


def test_a_rounded_translation_joins_vectors(build):
    source = """
    space V = lagrange(1)
    block cells { shape = quad  geometry = lagrange(1) }
    trial u : V[2]  test v : V[2]
    operator mass = dot(u, v) * dx
    """
    corners = lattice([4, 40])[:, None] + lattice([2, 2])
    cells = (corners / [4, 40]) @ [[1, 0], [0.3, 1]]
    context = Context(build(source)).set_block(np.float32(cells))
    context.set_vertices(corners[..., 0] % 4 + 4 * corners[..., 1])
    context.call("build_map", "V")
    assert_close(context.apply("mass", np.ones(2 * 4 * 41)).sum(), 2, 1e-6)
