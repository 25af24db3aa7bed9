"""What face terms compute: orientations, normals, conservation and boundary conditions."""

import functools
import itertools

import numpy as np
import pytest
from conforming import MIXED, Mesh
from meshes import VERTICES, cells_for, equispaced_nodes
from nek import ARGUMENT, DATA, GEOMETRY, LONG, Context, assert_close, assert_fails
from simulator import in_both_orders, target

HIGHER = ("tri", "prism", "tet")


def unequal(blocks, degree=2):
    """Gives every other shape a degree of its own."""
    for shape in HIGHER:
        blocks = blocks.replace(f"shape = {shape} ", f"shape = {shape}  const P = {degree} ")
    return blocks


def affine_blocks(shapes):
    return "".join(f"block {shape}s {{ shape = {shape}  geometry = affine }}\n" for shape in shapes)


@functools.cache
def faces_of(shape):
    """Each face of the unit cell, as its vertices in lattice order and its outward normal."""
    corners, found = VERTICES[shape], []
    for normal in itertools.product([-1, 0, 1], repeat=corners.shape[1]):
        heights = corners @ normal
        face = np.flatnonzero(heights == heights.max())
        if (
            any(normal)
            and np.linalg.matrix_rank(corners[face] - corners[face[0]]) == len(normal) - 1
        ):
            found.append((face, np.array(normal)))
    return found


def orientations(size):
    orders = itertools.permutations(range(size))
    return [list(o) for o in orders if size < 4 or o[0] + o[3] == 3]


def glued_pairs(shapes):
    """Yields two cells for every two faces that fit, in every orientation, and the face."""
    faces = [(shape, *face) for shape in shapes for face in faces_of(shape)]
    for (a, face, normal), (b, other, inward) in itertools.product(faces, repeat=2):
        for order in orientations(len(face)) if len(face) == len(other) else []:
            own, theirs = VERTICES[a][face], VERTICES[b][other[order]]
            source = np.vstack([theirs, theirs[0] - inward])
            images = np.vstack([own, own[0] + normal + 0.3 * (own[-1] - own[0])])
            motion = np.linalg.lstsq(np.c_[source, np.ones(len(source))], images, rcond=None)[0]
            moved = np.c_[VERTICES[b], np.ones(len(VERTICES[b]))] @ motion
            moved[other[order]] = own
            numbers = 8 + np.arange(len(moved))
            numbers[other[order]] = face
            yield (a, VERTICES[a], np.arange(len(VERTICES[a]))), (b, moved, numbers), own


def measure(face):
    edges = face[1:3] - face[0]
    return np.sqrt(np.linalg.det(edges @ edges.T)) / (2 if len(face) == 3 else 1)


@pytest.mark.parametrize(
    ("dim", "device"), [(1, "cpu"), (2, "cpu"), (3, "cpu"), (2, "cuda"), *[(3, "cuda")] * LONG]
)
def test_every_orientation_of_every_pair_of_faces(build, dim, device):
    """A continuous function has no jump, and a step of 1 measures the faces."""
    shapes = MIXED[dim]
    source = f"""const P = 1  space V = lagrange(P)  {unequal(affine_blocks(shapes))}
        trial u : V  operator jumps = jump(u)^2 * dS"""
    context = Context(build(source, *target(device)), device)
    cells, area = {shape: [] for shape in shapes}, 0
    for i, (*pair, face) in enumerate(glued_pairs(shapes)):
        area += measure(face)
        for step, (shape, vertices, numbers) in enumerate(pair):
            cells[shape].append((vertices, 16 * i + numbers, step))
    steps = []
    for shape in shapes:
        vertices, numbers, step = zip(*cells[shape], strict=True)
        context.set_block(vertices, f"{shape}s").set_vertices(numbers, f"{shape}s")
        steps.extend(np.repeat(step, len(equispaced_nodes(shape, 1 + (shape in HIGHER)))))
    u = context.nodes() @ [1, 2, 3][:dim]
    assert context.apply("jumps", u).item() < 1e-22
    assert_close(context.apply("jumps", u + steps), area)


@pytest.mark.parametrize(
    ("shape", "geometry"),
    [("seg", "affine"), ("tri", "affine"), ("quad", "curved"), ("tet", "curved"), ("pyr", "affine")]
    + [("hex", "curved"), ("prism", "curved")] * LONG,
)
def test_normals_point_outward_on_mirrored_cells(build, rng, shape, geometry):
    declared = "affine" if geometry == "affine" else "lagrange(2, nodes = equispaced)"
    source = f"""block cells {{ shape = {shape}  geometry = {declared} }}  test v : element
        operator flux = dot(x, n) * v * ds  operator volume = dim * v * dx"""
    context = Context(build(source)).set_block(cells_for(rng, shape, geometry, 11))
    context.set_vertices(np.arange(11 * len(VERTICES[shape])))
    assert context.apply("volume").min() > 0
    assert_close(context.apply("flux"), context.apply("volume"))


SIDES = f"""{affine_blocks(MIXED[2])}  trial u : element  test v : element
    operator difference = jump(u) * plus(v) * dS
    operator shift = (minus(x)[0] - x[0]) * dS"""


def squares(build, device, numbers):
    """Unit squares in a row along x."""
    context = Context(build(SIDES, *target(device)), device)
    context.set_block(VERTICES["quad"] + [[[i, 0]] for i in range(len(numbers))], "quads")
    context.set_vertices(numbers, "quads")
    return context.set_block(np.zeros((0, 3, 2)), "tris")


def test_the_plus_side_is_the_earlier_block_then_element_then_face(build, device):
    context = squares(build, device, [[0, 1, 2, 3], [1, 4, 3, 5]])
    assert_close(context.apply("difference", [1, 10]), [-9, 0])
    context.set_block([[[0, 0], [0, 1], [-1, 0]]], "tris").set_vertices([0, 2, 6], "tris")
    assert_close(context.apply("difference", [1, 10, 100]), [-108, 0, 0])

    # An element that is its own neighbour: the side x = 0 comes before x = 1.
    assert_close(squares(build, device, [[0, 0, 1, 1]]).apply("shift"), 1)


def test_a_periodic_pair_must_be_congruent(build):
    context = squares(build, "cpu", [[0, 1, 4, 5], [1, 2, 5, 6], [2, 0, 6, 4]])
    assert_close(context.apply("shift"), 3)
    moved = VERTICES["quad"] + [[[i, 0]] for i in range(3)]
    moved[2, 2:, 0] += 0.2
    context.set_block(moved, "quads")
    message = r"face \(0, 4\) of element 0 of block `quads`, which is no translate .* element 2"
    assert_fails(GEOMETRY, message, context.apply, "shift")


ONE_SIDED = """trial u : element  test v : element
    operator a = (plus(u) - 3 * minus(u)) * jump(v) * dS"""


def on_ranks(rng, contexts, mesh, u, move=None):
    """Gives each element to one context. Each has its own order and its own vertex numbers."""
    owners = {s: rng.integers(len(contexts), size=len(u[s])) for s in mesh.shapes}
    y = {s: np.zeros(len(u[s])) for s in mesh.shapes}
    for rank, context in enumerate(contexts):
        orders, scale = {}, rng.integers(1, 2**31 - 1)
        for s in mesh.shapes:
            orders[s] = order = np.lexsort([rng.random(len(u[s])), owners[s] != rank])
            context.set_block(mesh.coordinates[s][order], f"{s}s")
            context.set_vertices(mesh.numbers[s][order] % 2**31 * scale % (2**31 - 1), f"{s}s")
            context.call("set_ghosts", f"{s}s", np.sum(owners[s] != rank))
        x = np.concatenate([u[s][order] for s, order in orders.items()])
        result = context.apply("a", x)
        if move:
            for s, order in orders.items():
                context.set_block(move(mesh.coordinates[s][order]), f"{s}s")
            result = context.apply("a", x)
        for s, order in orders.items():
            own, result = np.split(result, [len(order)])
            y[s][order] += own
    return np.concatenate(list(y.values()))


@pytest.mark.parametrize(("dim", "device"), [(1, "cpu"), (2, "cpu"), (3, "cpu"), (2, "cuda")])
def test_ranks_agree_on_the_plus_side(build, rng, dim, device):
    """Whatever the partition, on periodic faces too, and after the mesh has moved."""
    mesh = Mesh(rng, MIXED[dim], [9, 2, 1][:dim], periodic=range(dim))
    module = build(mesh.blocks() + ONE_SIDED, *target(device))
    u = {shape: rng.normal(size=len(mesh.grid[shape])) for shape in mesh.shapes}

    def apply(ranks, move=None):
        return on_ranks(rng, [Context(module, device) for _ in range(ranks)], mesh, u, move)

    y = apply(2)
    assert abs(y.sum()) < 1e-13 < np.abs(y).max()
    assert_close(apply(3), y)
    moved = apply(2, np.negative)
    mesh.coordinates = {shape: -nodes for shape, nodes in mesh.coordinates.items()}
    assert_close(moved, apply(3))
    assert np.abs(moved - y).max() > 1e-3


def test_ranks_agree_across_half_a_turn(build):
    """The two lower edges are one face, and have the same normal."""
    total = 0
    for order in [[0, 1, 2, 3], [3, 2, 1, 0]]:
        numbers = np.array([[0, 1, 3, 4], [1, 2, 4, 5], [2, 1, 5, 6], [1, 0, 6, 7]])
        context = Context(build(affine_blocks(["quad"]) + ONE_SIDED))
        context.set_block((VERTICES["quad"] + [[[i, 0]] for i in range(4)])[order], "quads")
        context.set_vertices(numbers[order], "quads")
        context.call("set_ghosts", "quads", 2)
        total += context.apply("a", np.array([1, 10, 100, 1000])[order]).sum()
    assert abs(total) < 1e-12


def test_a_tag_without_boundary_faces(build, rng):
    mesh = Mesh(rng, MIXED[2], [2, 2], shear=0)
    context = mesh.set(Context(build(mesh.blocks() + "operator length = 1 * ds(cut)", "-O0")))
    context.set_tag("cut", mesh.side(0, 1))
    assert_fails(ARGUMENT, "tag `cut` has only interior faces", context.apply, "length")
    for faces, length in [([], 0), ([*mesh.side(0, 1), *mesh.side(0, 2)], 1)]:
        context.set_tag("cut", faces)
        assert_close(context.apply("length"), length)

    # Another rank may have the tag's boundary faces.
    context.set_tag("cut", mesh.side(0, 1))
    context.call("set_ghosts", "tris", 1)
    assert context.apply("length") == 0


WAVE = (DATA / "forms" / "wave.nek").read_text()
BURGERS = """
param a : [dim]
def f(s) = s^2 / 2 * a
let speed = max(abs(plus(u)), abs(minus(u)))
operator burgers = inverse_mass(dot(f(u), grad(phi)) * dx
  - (dot(avg(f(u)), plus(n)) + speed * jump(u) / 2) * jump(phi) * dS)
operator integral = u * dx
"""


@pytest.mark.parametrize(
    ("dim", "device", "precision"),
    [(2, "cpu", "f64"), (2, "cuda", "f32"), *[(3, "cpu", "f64"), (2, "cuda", "f64")] * LONG],
)
def test_constants_and_totals_are_kept_on_curved_elements(build, rng, dim, device, precision):
    mesh = Mesh(rng, MIXED[dim], [4] * dim, degree=2, bend=0.02, periodic=range(dim))
    source = "const P = 1  space V = lagrange(P)  " + unequal(mesh.blocks())
    source += WAVE[WAVE.index("trial u") :] + BURGERS
    context = mesh.set(Context(build(source, "--precision", precision, *target(device)), device))
    context.set_tag("wall", [])
    context.set_param("a", rng.uniform(0.5, 1, dim))
    size, rounding = context.space_size(), 50 * np.finfo(context.real).eps

    def check(name, fields):
        rates = context.apply(name, rng.uniform(-1, 1, fields * size))
        scale = np.abs(rates).max()
        assert scale > 1
        for rate in np.split(rates, fields):
            assert abs(context.apply("integral", rate).item()) < rounding * scale
        constant = np.repeat(rng.uniform(0.5, 1, fields), size)
        assert np.abs(context.apply(name, constant)).max() < rounding * scale

    in_both_orders(check, "rhs", 1 + dim)
    in_both_orders(check, "burgers", 1)


CONDITIONS = """
trial u : V  test v : V
let exact = 1 + x[0]^3 - 3 * x[0] * x[1]^2 + x[1]^2
def flux(f) = dot(grad(f), n)
operator a = dot(grad(u), grad(v)) * dx + 2 * u * v * ds(robin)
  + (90 / h * u * v - flux(u) * v - flux(v) * u) * ds(nitsche)
operator b = -2 * v * dx + flux(exact) * v * ds(neumann) + (flux(exact) + 2 * exact) * v * ds(robin)
  + (90 / h * v - flux(v)) * exact * ds(nitsche)
operator entries = matrix(a)
operator error = (u - exact)^2 * dx
"""


def dense(context, name):
    shape, starts, columns = context.pattern(name)
    matrix = np.zeros(shape)
    matrix[np.repeat(np.arange(shape[0]), np.diff(starts)), columns] = context.assemble(name)
    return matrix


@pytest.mark.parametrize(("family", "device"), [("modified", "cpu"), ("lagrange", "cuda")])
def test_neumann_robin_and_nitsche_give_a_cubic_exactly(build, rng, family, device):
    mesh = Mesh(rng, MIXED[2], [3, 2])
    source = f"space V = {family}(3)  " + mesh.blocks() + CONDITIONS
    context = mesh.set(Context(build(source, *target(device)), device))
    context.call("build_map", "V")
    context.set_tag("nitsche", [*mesh.side(0, 0), *mesh.side(1, 0)])
    context.set_tag("robin", mesh.side(0, 3))
    # A tag's interior faces are no part of `ds`.
    context.set_tag("neumann", [*mesh.side(1, 2), *mesh.side(1, 1)])
    matrix = dense(context, "entries")
    u = np.linalg.solve(matrix, context.apply("b"))
    assert context.apply("error", u).item() < 1e-22
    assert_close(context.apply("a", u), context.apply("b"))

    # The element matrices, assembled here.
    entries, assembled = context.apply("entries"), np.zeros_like(matrix)
    for shape, local in [("quad", 16), ("tri", 10)]:
        dofs, signs = context.get_map(len(mesh.grid[shape]) * local, block=f"{shape}s")
        for rows, sign in zip(dofs.reshape(-1, local), signs.reshape(-1, local), strict=True):
            own, entries = np.split(entries, [local**2])
            assembled[np.ix_(rows, rows)] += np.outer(sign, sign) * own.reshape(local, local)
    assert_close(assembled, matrix)

    fixed = context.boundary_dofs("robin")
    context.constrain("a", fixed)
    matrix[fixed], matrix[:, fixed], matrix[fixed, fixed] = 0, 0, 1
    assert_close(dense(context, "entries"), matrix)
    assert_close(context.apply("a", u), matrix @ u)
