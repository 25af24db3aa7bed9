"""Signs, orderings and constraints, in applications, diagonals and sparse matrices."""

import itertools

import numpy as np
import pytest
from meshes import box_mesh, skewed_cells
from mixed import TARGETS, Mixed, P, U, constrained
from nek import ARGUMENT, NOT_SET, UNSUPPORTED, Context, Vector, assert_close, assert_fails
from simulator import Stream, in_both_orders, primary_context, target

# The spaces with a map, their signs, and whether they are interlaced.
NUMBERINGS = [
    ("", [1], False),
    ("K", [1, -1], True),
    ("VK", [1], False),
    ("VK", [1, 1, -1, 0], False),
    ("VK", [1] * 40 + [-1, 0], True),
]


def numbered(build, rng, device, options, spaces, signs, interlaced):
    # On a CPU, enough for full batches of any width, and a last one that is not.
    mixed = Mixed(build, rng, device, options, count=19 if device == "cpu" else 3)
    for space in spaces:
        mixed.set_map(space, {"V": 23, "K": 9}[space], signs)
    if interlaced:
        mixed.interlace()
    return mixed


@pytest.mark.parametrize(("device", "options"), TARGETS)
@pytest.mark.parametrize(("spaces", "signs", "interlaced"), NUMBERINGS)
def test_every_form_of_an_operator_agrees(build, rng, device, options, spaces, signs, interlaced):
    mixed = numbered(build, rng, device, options, spaces, signs, interlaced)
    context, free = mixed.context, mixed.matrix("a")
    x, elements = mixed.draw(len(free)), mixed.local.apply("m")
    pattern = context.pattern("m")
    # Last a constraint on one function alone, and then none again.
    for entries in [rng.integers(len(x), size=9), [len(x) - 1], []]:
        context.constrain("a", entries)
        a = constrained(free, entries)
        mixed.check("a", x, a @ x)
        mixed.check("d", (), np.diag(a))
        mixed.check_sparse("m", a)
        mixed.check("m", (), elements)
        np.testing.assert_equal(context.pattern("m"), pattern)
    mixed.check_sparse("mb", mixed.matrix("b"))
    p = mixed.draw(context.space_size("K"))
    mixed.check("b", p, mixed.apply("b", p))
    mixed.check("number", p, mixed.local.apply("number", mixed.gather([P], p)))


@pytest.mark.parametrize(("device", "options"), TARGETS[::3])
def test_an_interpolation_is_the_mean_over_entries_with_a_sign(build, rng, device, options):
    mixed = numbered(build, rng, device, options, "VK", [1, -1, 0], True)
    x, outputs = mixed.draw(46), [("K", 2)]
    sums = mixed.scatter(outputs, mixed.local.apply("restrict", mixed.gather([U], x)))
    counts = mixed.scatter(outputs, mixed.restriction(outputs)[1])
    mixed.check("restrict", x, sums / np.maximum(counts, 1))


@pytest.mark.parametrize(("device", "options"), TARGETS[::2])
def test_a_constrained_entry_reaches_no_other(build, rng, device, options):
    mixed = numbered(build, rng, device, options, "VK", [1], False)
    mixed.context.constrain("a", [3, 50])
    x = mixed.draw(55)
    x[[3, 50]] = np.nan, np.inf
    y = mixed.context.apply("a", x)
    np.testing.assert_equal(y[[3, 50]], x[[3, 50]])
    assert np.isfinite(y).sum() == 53


SEGMENTS = """
space V = lagrange(1)
block cells { shape = seg  geometry = affine  quadrature = gauss(2) }
trial u : V
trial s : points
test v : V
test t : points
operator free = u * v * dx
operator a = free
operator d = diagonal(a)
operator m = matrix(a)
operator twice = diagonal(2 * a)
operator square = u * u * v * dx
operator pointwise = s * t * dx
"""


@pytest.fixture
def segments(build):
    """Two of length 6, whose mass matrix is [[2, 1], [1, 2]]."""
    context = Context(build(SEGMENTS)).set_block([[[0], [6]], [[6], [12]]])
    context.set_map([0, 1, 1, 2], 3)
    return context


def set_signs(context, signs, space="V"):
    context.call("set_signs", "cells", space, np.array(signs, np.int8), len(signs))


def test_signs_in_a_diagonal(segments):
    set_signs(segments, [1, 1, -1, 1])
    assert_close(segments.apply("d"), [2, 4, 2])
    assert_close(segments.apply("a", [0, 1, 0]), [1, 4, -1])
    segments.set_map([0, 0, 1, 1], 2)
    assert_close(segments.apply("d"), [6, 6])
    set_signs(segments, [1, -1, 0, -1])
    assert_close(segments.apply("d"), [2, 2])


def test_an_entry_without_a_sign_places_no_node(segments):
    segments.set_map([0, 1, 1, 0], 2)
    set_signs(segments, [1, -1, 1, 0])
    assert_close(segments.nodes(), [0, 6])


def test_constraints_follow_the_name(segments):
    segments.constrain("free", [1])
    assert_close(segments.apply("d"), [2, 4, 2])
    segments.constrain("a", [0])
    assert_close(segments.apply("d"), [1, 4, 2])
    assert_close(segments.assemble("m"), [1, 0, 0, 4, 1, 1, 2])
    assert_close(segments.apply("twice"), [4, 8, 4])
    segments.constrain("twice", [2])
    assert_close(segments.apply("twice"), [4, 8, 1])


ADJOINTS = """
space V = lagrange(1)
space W = lagrange(2)
block cells { shape = seg  geometry = affine  quadrature = gauss(3) }
trial u : V
test v : V
test w : W
operator a = (u + 5 * grad(u)[0]) * v * dx
operator t = adjoint(a)
operator tt = adjoint(t)
operator nested = adjoint(adjoint(a))
operator dt = diagonal(t)
operator dn = diagonal(adjoint(a))
operator mt = matrix(t)
operator mn = matrix(adjoint(a))
operator free = a
operator tfree = adjoint(free)
operator b = grad(u)[0] * w * dx
operator bt = adjoint(b)
"""


def adjoints(build, device, *options):
    """The last element repeats a DoF, so that a diagonal applies its operator."""
    context = Context(build(ADJOINTS, *target(device), *options), device)
    context.set_block([[[0], [1]], [[1], [3]], [[3], [7]]]).set_map([0, 1, 1, 2, 2, 2], 3)
    return context


def test_an_adjoint_follows_the_constraints(build, device):
    context = adjoints(build, device)
    free = context.matrix("a")
    for entries in [[0], [1, 2], []]:
        context.constrain("a", entries)
        a = constrained(free, entries)
        for name, expected in {"t": a.T, "tt": a, "nested": a, "tfree": free.T}.items():
            assert_close(context.matrix(name), expected, what=name)
        for name in ["dt", "dn"]:
            assert_close(context.apply(name), np.diag(a), what=name)
        for name in ["mt", "mn"]:
            assert_close(context.assemble(name), np.delete(a.T, [2, 6]), what=name)
        assert_close(context.matrix("bt"), context.matrix("b").T)

    context.constrain("a", [0])
    context.constrain("t", [1])
    assert_close(context.matrix("tt"), constrained(free, [1]))
    assert_close(context.matrix("a"), constrained(free, [0]))


def test_constraints_pass_an_adjoint_that_is_left_out(build):
    context = adjoints(build, "cpu", "--only", "a,tt,dt")
    context.constrain("a", [0])
    assert_close(context.matrix("tt"), context.matrix("a"))
    assert_close(context.apply("dt"), np.diag(context.matrix("a")))


def test_constraints_for_another_size_are_an_error(segments):
    segments.constrain("a", [0])
    segments.set_map([2, 1, 1, 0], 3)
    assert_close(segments.apply("d"), [1, 4, 2])
    segments.set_map([0, 1, 2, 3], 4)
    for name in "ad":
        assert_fails(NOT_SET, "constraints of operator `a`", segments.call, "prepare", name)
    segments.constrain("a", [])
    assert_close(segments.apply("d"), [2, 2, 2, 2])


def test_values_for_an_outdated_pattern_are_an_error(segments):
    values = np.zeros(segments.pattern("m")[2].size)
    segments.set_map([2, 1, 1, 0], 3)
    segments.call("csr_values", "m", values, 7)
    assert_close(values, [2, 1, 1, 4, 1, 1, 2])
    # As many nonzeros, in other places.
    segments.set_map([1, 0, 0, 2], 3)
    assert_fails(NOT_SET, "pattern .* has changed", segments.call, "csr_values", "m", values, 7)
    assert_close(segments.assemble("m"), [4, 1, 1, 1, 2, 1, 2])


def test_bad_input_changes_nothing(segments):
    set_signs(segments, [1, 1, -1, 1])
    segments.constrain("a", [0])
    call, constrain, ints = segments.call, segments.constrain, np.zeros(8, np.int32)
    for status, message, function, *arguments in [
        (ARGUMENT, "sign 2 at DoF 1 of element 0", set_signs, segments, [1, 2, 1, 1]),
        (ARGUMENT, "`count` is 3 but must be 4", set_signs, segments, [1, 1, 1]),
        (NOT_SET, "`element` has no map", set_signs, segments, [1, 1], "element"),
        (ARGUMENT, r"constraint 1 .* entry 3, outside \[0, 3\)", constrain, "a", [1, 3]),
        (ARGUMENT, "entry -1", constrain, "a", [-1]),
        (ARGUMENT, "`entries` is null", call, "constrain", "a", None, 1),
        (ARGUMENT, "`count` is -1", call, "constrain", "a", ints, -1),
        (ARGUMENT, "`square` is not linear", constrain, "square", [0]),
        (UNSUPPORTED, "`points` takes no map", constrain, "pointwise", [0]),
        (UNSUPPORTED, "`points` takes no map", call, "set_ordering", "points", 1),
        (ARGUMENT, "`ordering` is 2", call, "set_ordering", "V", 2),
        (ARGUMENT, "from 1 to 1024", call, "set_threads", 0),
        (ARGUMENT, "from 1 to 1024", call, "set_threads", 1025),
        (ARGUMENT, "`a` has no element matrices", segments.pattern, "a"),
        (ARGUMENT, "`d` has no element matrices", call, "csr_values", "d", ints, 3),
        (ARGUMENT, "`count` is 4 but must be 7", call, "csr_values", "m", ints, 4),
        (ARGUMENT, "`values` is null", call, "csr_values", "m", None, 7),
        (ARGUMENT, "`n_starts` is 3 but must be 4", call, "csr_pattern", "m", ints, 3, ints, 7),
        (ARGUMENT, "`count` is 8 but must be 7", call, "csr_pattern", "m", ints, 4, ints, 8),
        (ARGUMENT, "`group_size` is 0", call, "colour", "a", "cells", 0, ints, 2, ints),
        (ARGUMENT, "`count` is 1 but must be 2", call, "colour", "a", "cells", 1, ints, 1, ints),
    ]:
        assert_fails(status, message, function, *arguments)
    assert not ints.any()
    assert_close(segments.apply("a", [5, 1, 0]), [5, 4, -1])


def test_only_square_linear_operators_take_constraints(build, rng):
    context = Mixed(build, rng).context
    for name in ["b", "mb", "restrict", "number"]:
        assert_fails(ARGUMENT, f"`{name}` is not square", context.constrain, name, [0])
    assert_fails(ARGUMENT, "`affine` is not linear", context.constrain, "affine", [0])


def test_a_new_ordering_unsets_what_it_would_scramble(build, rng):
    mixed = Mixed(build, rng)
    mixed.context.constrain("a", [1])
    mixed.context.call("set_ordering", "V", 1)
    assert_fails(NOT_SET, "field `w`", mixed.context.call, "prepare", "a")
    mixed.interlace()
    assert_fails(NOT_SET, "constraints", mixed.context.call, "prepare", "a")


def test_the_pattern_is_that_of_the_mesh(build, rng):
    """Bilinear elements on 4 by 3 vertices couple (3 * 4 - 2) (3 * 3 - 2) pairs."""
    cells, indices, n_dofs = box_mesh(rng, [3, 2], [1, 1])
    mixed = Mixed(build, rng, count=6)
    context = mixed.context.set_block(np.empty((0, 3, 2)), "tris").set_block(cells, "quads")
    context.set_map(indices, n_dofs, "K", "quads")
    context.set_map(np.zeros((6, 9)), 1, "V", "quads")
    _, starts, columns = context.pattern("m")
    pairs = {pair for dofs in indices + 2 for pair in itertools.product(dofs, dofs)}
    rows = np.repeat(np.arange(14), np.diff(starts))
    assert len(pairs) == 70
    assert {(i, j) for i, j in zip(rows, columns, strict=True) if min(i, j) >= 2} == pairs


@pytest.mark.parametrize(("device", "options"), TARGETS[::2])
def test_matrices_of_empty_blocks(build, rng, device, options):
    mixed = Mixed(build, rng, device, options)
    context = mixed.context
    for block, shape in [("tris", "tri"), ("quads", "quad")]:
        context.set_block(skewed_cells(rng, shape, 1)[:0], block)
    context.set_field("w", [])
    mixed.check_sparse("m", np.zeros((0, 0)))
    context.set_map([], 2, "K", "tris")
    context.constrain("a", [1])
    mixed.check_sparse("m", np.diag([0, 1]))
    mixed.check("a", [3, 4], [0, 4])


def test_a_gpu_assembles_in_a_fixed_order_and_in_a_graph(build, rng):
    mixed = numbered(build, rng, *TARGETS[2], "VK", [1, -1], True)
    context = mixed.context
    context.constrain("a", [2, 47])
    forward, reverse = in_both_orders(context.assemble, "m")
    assert forward.tobytes() == reverse.tobytes()
    values, x, y = Vector(context, forward), Vector(context, np.ones(55)), Vector(context, [0] * 55)
    with primary_context():
        stream = Stream()
        context.call("set_stream", stream.handle)
        mixed.draw_field()
        for name in "ma":
            context.call("prepare", name)
        with stream.capture() as graph:
            context.call("csr_values", "m", values.address, values.size)
            context.call("apply", "a", x.address, y.address)
        mixed.draw_field()
        stream.launch(graph)
        assert_close(values.read(), context.assemble("m"))
        assert_close(y.read(), constrained(mixed.matrix("a"), [2, 47]).sum(axis=1))
        context.call("set_stream", None)
