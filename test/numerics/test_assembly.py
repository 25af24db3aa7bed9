"""Diagonals, element matrices and adjoints, against the operators that they come from."""

import itertools

import numpy as np
import pytest
from meshes import GEOMETRIES, SHAPES, box_mesh, cells_for, layout
from nek import ARGUMENT, LONG, Context, Vector, assert_close, assert_fails
from simulator import Stream, primary_context, target

COUNT = 5
DERIVED = """
operator d = diagonal(a)
operator m = matrix(a)
operator t = adjoint(a)
"""
# Neither is symmetric. The first has a constant coefficient where the element is affine.
SCALAR = """
trial u : V
test v : V
field k : K
operator a = (dot(grad(u), grad(v)) + 2 * u * v + grad(u)[dim - 1] * v) * dx
           + k * u * grad(v)[0] * dx(gauss(3))
"""
SYSTEM = """
trial u : V[2]
trial p : K
test v : V[2]
test q : K
field k : K
operator a = (k * inner(grad(u), grad(v)) + grad(u[1])[0] * (v[0] + 2 * v[1])
              + p * v[0] + u[1] * q + (p + grad(p)[0]) * q) * dx(gauss(3))
"""
CHOICES = ["--algorithm auto", "--algorithm points", "--algorithm modes", "-O0"]
UNEQUAL = {"quad": "3, 2", "hex": "2, 1, 3", "tri": "2, 3", "tet": "1, 2, 3"}
UNEQUAL |= {"seg": "4", "prism": "2, 1, 3", "pyr": "2, 1, 3"}


def source(form, shape, space="lagrange(2)", geometry="warped", width=1):
    return f"""
    space V = {space}
    space K = lagrange(1)
    block cells {{
      shape = {shape}  geometry = {GEOMETRIES[geometry][0]}  layout = {layout(width)}
    }}
    {form}
    {DERIVED}
    """


def randomize(context, rng):
    context.set_field("k", rng.uniform(1, 2, context.space_size("K")))


def check(context, rng, name, expected, x=()):
    tolerance = {8: 1e-11, 4: 2e-5}[context.real.itemsize]
    assert_close(context.apply(name, x), expected, tolerance, name)
    start = rng.uniform(-1, 1, np.size(expected))
    assert_close(context.apply(name, x, start), start + np.ravel(expected), tolerance, name)


def check_derived(context, rng, dofs):
    """`dofs` has each element's places in x, as [function][component][local dof]."""
    a = context.matrix("a")
    check(context, rng, "d", np.diag(a))
    check(context, rng, "m", a[dofs[:, :, None], dofs[:, None, :]])
    y = rng.uniform(-1, 1, len(a))
    check(context, rng, "t", y @ a, y)


def places(context, spaces):
    starts = np.cumsum([0, *map(context.space_size, spaces)])
    return np.hstack([np.arange(a, b).reshape(COUNT, -1) for a, b in itertools.pairwise(starts)])


def scalar_cases():
    """By default each shape meets each family, and goes through the choices and geometries."""
    families = ["lagrange", "modified", "orthogonal"]
    for (i, shape), (j, family) in itertools.product(enumerate(SHAPES), enumerate(families)):
        is_equal = family == "lagrange" and shape not in ("quad", "hex")
        space = f"{family}({2 if is_equal else UNEQUAL[shape]})"
        geometries = ["curved", "affine", "curved"]
        if LONG:
            yield from itertools.product([shape], [space], geometries[:2], CHOICES)
        else:
            yield shape, space, geometries[(i + j) % 3], CHOICES[(i + 3 * j) % 4]


@pytest.mark.parametrize(("shape", "space", "geometry", "choice"), list(scalar_cases()))
def test_scalar(build, rng, shape, space, geometry, choice):
    context = Context(build(source(SCALAR, shape, space, geometry), *choice.split()))
    randomize(context.set_block(cells_for(rng, shape, geometry, COUNT)), rng)
    check_derived(context, rng, places(context, "V"))


@pytest.mark.parametrize(
    ("shape", "device", "options"),
    [
        ("quad", "cpu", ""),
        ("tri", "cpu", "--precision f32"),
        ("prism", "cpu", "-O0"),
        ("tri", "cuda", "--gpu-schedule element"),
        ("quad", "cuda", "--gpu-schedule line --precision f32"),
    ],
)
def test_system(build, rng, shape, device, options):
    module = build(source(SYSTEM, shape), *target(device), *options.split())
    context = Context(module, device).set_block(cells_for(rng, shape, "warped", COUNT))
    randomize(context, rng)
    local = places(context, "VVK")
    check_derived(context, rng, local)

    # Crowded maps name DoFs twice in an element. They leave the element matrices alone.
    context.set_field("k", np.full(context.space_size("K"), 1.5))
    matrices = context.apply("m")
    for space, size in [("V", 7), ("K", 4)]:
        context.set_map(rng.integers(size, size=context.space_size(space)), size, space)
    context.set_field("k", np.full(4, 1.5))
    check(context, rng, "m", matrices)
    check(context, rng, "d", np.diag(context.matrix("a")))


def periodic_strip(context, rng):
    """Three quads in a row, each with its top edge joined to its own bottom edge."""
    cells, _, _ = box_mesh(rng, [3, 1], [2, 2])
    i, j = np.arange(3), np.arange(3)[:, None] % 2
    context.set_block(cells).set_map([2 * e + i + 7 * j for e in range(3)], 14)
    randomize(context, rng)


@pytest.mark.parametrize("width", [1, 2])
def test_the_diagonal_where_an_element_has_a_dof_twice(build, rng, device, width):
    module = build(source(SCALAR, "quad", width=width), "--only", "a,d", *target(device))
    context = Context(module, device)
    for _ in range(2):
        periodic_strip(context, rng)
        check(context, rng, "d", np.diag(context.matrix("a")))
        randomize(context, rng)
        check(context, rng, "d", np.diag(context.matrix("a")))
    context.set_map(np.arange(27), 27)
    check(context, rng, "d", np.diag(context.matrix("a")))


def test_a_captured_diagonal_follows_its_fields(build, rng):
    context = Context(build(source(SCALAR, "quad"), "--only", "a,d", *target("cuda")), "cuda")
    periodic_strip(context, rng)
    y = Vector(context, np.zeros(14))
    with primary_context():
        stream = Stream()
        context.call("set_stream", stream.handle)
        context.call("prepare", "d")
        with stream.capture() as graph:
            context.call("apply", "d", None, y.address)
        randomize(context, rng)
        stream.launch(graph)
        assert_close(y.read(), np.diag(context.matrix("a")))
        context.call("set_stream", None)


def test_a_diagonal_compiled_without_its_operator(build):
    """One segment of length 2 with both ends joined: the integral of (u0 + u1)^2 is 2."""
    text = """
    space V = lagrange(1)
    block cells { shape = seg  geometry = affine }
    trial u : V
    test v : V
    operator a = u * v * dx
    operator d = diagonal(a)
    """
    context = Context(build(text, "--only", "d")).set_block([[[1], [3]]])
    assert_close(context.apply("d"), [2 / 3, 2 / 3])
    context.set_map([0, 0], 1)
    assert_close(context.apply("d"), 2)
    assert_fails(ARGUMENT, "no operator `a`; it has `d`$", context.apply, "a")


def test_matrices_of_several_blocks(build, rng):
    """Rectangular, of a size for each block, and elementwise whatever the layout."""
    text = """
    space V = lagrange(2)
    space K = lagrange(1)
    block tris { shape = tri  geometry = affine  layout = interleaved(2) }
    block quads { shape = quad  geometry = affine }
    trial u : V
    test q : K
    operator a = grad(u)[0] * q * dx
    operator m = matrix(a)
    operator some on quads = matrix(a)
    """
    context = Context(build(text))
    context.set_block(cells_for(rng, "tri", "affine", 3), "tris")
    context.set_block(cells_for(rng, "quad", "affine", 2), "quads")
    matrices = context.apply("m")
    for space, tri, quad in [("V", 6, 9), ("K", 3, 4)]:
        numbers = np.arange(3 * tri + 2 * quad)
        context.set_map(numbers[: 3 * tri], numbers.size, space, "tris")
        context.set_map(numbers[3 * tri :], numbers.size, space, "quads")
    a = context.matrix("a")
    tris = np.ravel([a[3 * e :, 6 * e :][:3, :6] for e in range(3)])
    quads = np.ravel([a[9 + 4 * e :, 18 + 9 * e :][:4, :9] for e in range(2)])
    assert_close(matrices, [*tris, *quads])
    check(context, rng, "some", [*0 * tris, *quads])

    context.set_block(np.empty((0, 3, 2)), "tris")
    check(context, rng, "m", quads)
