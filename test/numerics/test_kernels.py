"""Bare kernels keep to their range of elements. Every array ends at a guard page."""

import contextlib
import ctypes
import itertools

import numpy as np
import pytest
from kernels import COORDINATES, FIELD, INPUT, OUTPUT, STORED, Kernels, guarded, guarded_copy
from meshes import VERTICES, interleave, layout, skewed_cells
from nek import Context, assert_close

SHAPE, DOFS, COUNT = "prism", 18, 13
OPTIONS = ["-O0", "-O3", "--cpu=x86-64", "--cut=recompute"]


def source(width, geometry="lagrange(1)", form="(dot(grad(u), grad(v)) + u * v)"):
    return f"""
    space V = lagrange(2)
    block cells {{ shape = {SHAPE}  geometry = {geometry}  layout = {layout(width)} }}
    trial u : V
    test v : V
    field rho : V
    operator a = {form} * dx
    """


@contextlib.contextmanager
def floating_point_traps():
    libm = ctypes.CDLL("libm.so.6")
    invalid, division_by_zero, overflow = 1, 4, 8
    libm.feenableexcept(invalid | division_by_zero | overflow)
    try:
        yield
    finally:
        libm.fedisableexcept(invalid | division_by_zero | overflow)


def elemental(build, cells, x):
    """The operator on x, [element][dof], from the plain lowering."""
    return Context(build(source(1), "-O0")).set_block(cells).apply("a", x).reshape(x.shape)


def set_up(module, cells):
    """In pieces that split batches, last first, so that one which spills spoils another."""
    kernels = Kernels(module)
    arrays = {COORDINATES: guarded_copy(cells), STORED: kernels.allocate_stored(COUNT)}
    for end, begin in itertools.pairwise([COUNT, 11, 6, 5, 5, 2, 0]):
        kernels.run("setup", arrays, begin, end)
    return kernels, arrays


def all_ranges():
    for begin, end in itertools.combinations_with_replacement(range(COUNT + 1), 2):
        yield begin, end, np.isin(np.arange(COUNT), range(begin, end))[:, None]


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("width", [1, 3, 4])
def test_a_range_touches_only_its_own_entries(build, rng, width, option):
    cells = skewed_cells(rng, SHAPE, COUNT, warp=0.05)
    x, start = rng.uniform(-1, 1, (2, COUNT, DOFS))
    y = elemental(build, cells, x)
    kernels, arrays = set_up(build(source(width), option), cells)
    for (begin, end, inside), add in itertools.product(all_ranges(), [False, True]):
        arrays[INPUT] = guarded_copy(interleave([np.where(inside, x, np.nan)], width, np.nan))
        arrays[OUTPUT] = guarded_copy(interleave([start], width, 1))
        kernels.run("apply", arrays, begin, end, add=add)
        expected = interleave([np.where(inside, y + add * start, start)], width, 1)
        assert_close(arrays[OUTPUT], expected, what=f"[{begin}, {end}), add = {add}")


@pytest.mark.parametrize("option", OPTIONS)
def test_a_range_adds_through_a_map(build, rng, option):
    cells = skewed_cells(rng, SHAPE, COUNT, warp=0.05)
    x, start = rng.uniform(-1, 1, (2, 30))
    indices = rng.integers(x.size, size=(COUNT, DOFS))
    y = elemental(build, cells, x[indices])
    kernels, arrays = set_up(build(source(1), option), cells)
    arrays[INPUT] = guarded_copy(x)
    for begin, end, inside in all_ranges():
        arrays[OUTPUT] = guarded_copy(start)
        kernels.run("apply", arrays, begin, end, guarded_copy(indices, np.int32))
        expected = start + np.bincount(indices.ravel(), (inside * y).ravel(), x.size)
        assert_close(arrays[OUTPUT], expected, what=f"[{begin}, {end})")


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize(("width", "geometry"), [(1, "affine"), (4, "lagrange(1)")])
def test_idle_lanes_raise_nothing(build, width, geometry, option):
    """One more cell than a batch holds. A lane that computed with zeros would divide by one."""
    kernels = Kernels(build(source(width, geometry, "1 / rho"), option))
    count = kernels.descriptor.apply.width + 1
    arrays = {
        COORDINATES: guarded_copy([VERTICES[SHAPE] * [2, 1, 1]] * count),
        FIELD: guarded_copy(interleave(np.ones((1, count, DOFS)), width, 0)),
        STORED: kernels.allocate_stored(count),
        OUTPUT: guarded(count),
    }
    with floating_point_traps():
        kernels.run("setup", arrays, 0, count)
        kernels.run("apply", arrays, 0, count)
    assert_close(arrays[OUTPUT].sum(), count)


@pytest.mark.parametrize(("width", "option"), [(1, "-O0"), (1, "-O3"), (4, "-O3")])
def test_offsets_past_32_bits(build, rng, width, option):
    """Only the last elements are touched, so the vast arrays take no memory."""
    first = 2**28
    cells = skewed_cells(rng, SHAPE, COUNT, warp=0.05)
    x = rng.uniform(-1, 1, (COUNT, DOFS))
    kernels = Kernels(build(source(width), option))
    tails = {COORDINATES: cells.ravel(), INPUT: interleave([x], width, 0)}
    tails[OUTPUT] = np.zeros_like(tails[INPUT])
    arrays = {STORED: kernels.allocate_stored(first + COUNT)}
    for kind, tail in tails.items():
        arrays[kind] = guarded(first * (cells[0].size if kind == COORDINATES else DOFS) + tail.size)
        arrays[kind][-tail.size :] = tail
    kernels.run("setup", arrays, first, first + COUNT)
    kernels.run("apply", arrays, first, first + COUNT)
    expected = interleave([elemental(build, cells, x)], width, 0)
    assert_close(arrays[OUTPUT][-expected.size :], expected)
