"""Any number of threads gives the bits of one. test/runtime checks that they do run."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int32

import numpy as np
import pytest
from kernels import COORDINATES, INPUT, OUTPUT, STORED, Kernels
from meshes import box_mesh, skewed_cells
from mixed import TARGETS, Mixed
from nek import GEOMETRY, Context, assert_close, assert_fails
from test_bakeoff import BAKEOFF

# Enough for seven threads.
COUNT = 9001


@pytest.mark.parametrize("options", [options for _, options in TARGETS[:2]])
@pytest.mark.parametrize("numbering", ["none", "banded", "random", "interlaced"])
def test_the_bits_are_those_of_one_thread(build, rng, options, numbering):
    mixed = Mixed(build, rng, options=options, count=COUNT)
    context = mixed.context

    def band(step):
        return lambda shape: step * np.arange(COUNT)[:, None] + rng.integers(3 * step, size=shape)

    if numbering != "none":
        for space, step in [("V", 8), ("K", 1)]:
            draw = None if numbering == "random" else band(step)
            mixed.set_map(space, step * (COUNT + 500), [1] * 300 + [-1, 0], draw)
    if numbering == "interlaced":
        mixed.interlace()
    x = mixed.draw(context.sizes("a")[0])
    p = x[-context.space_size("K") :]
    for threads in [1, 3]:
        context.call("set_threads", threads)
        mixed.check("a", x, mixed.apply("a", x))
        mixed.check("b", p, mixed.apply("b", p))
    context.constrain("a", rng.integers(len(x), size=99))

    def results(threads):
        context.call("set_threads", threads)
        found = [context.apply("a", x), context.apply("a", x, x), context.apply("d")]
        found += [context.apply("number", p), context.assemble("mb")]
        return [values.tobytes() for values in found]

    serial = results(1)
    for threads in [2, 7]:
        assert results(threads) == serial, threads


def test_a_sparse_matrix_is_the_same_on_any_threads(build, rng):
    mixed = Mixed(build, rng, count=700)
    found = []
    for threads in [1, 5]:
        mixed.rng = np.random.default_rng(1)
        mixed.context.call("set_threads", threads)
        mixed.set_map("V", 900, [1, 1, -1])
        mixed.set_map("K", 300)
        found.append((*mixed.context.pattern("m"), mixed.context.assemble("m")))
    np.testing.assert_equal(*found)
    _, starts, columns, values = found[1]
    x = mixed.draw(2100)
    assert_close(np.add.reduceat(values * x[columns], starts[:-1]), mixed.context.apply("a", x))


def quad_module(build):
    return build(BAKEOFF, "--cut", "coefficients", "--only", "poisson", SHAPE="quad", P=2)


def test_the_first_bad_element_is_named(build, rng):
    context = Context(quad_module(build))
    context.call("set_threads", 4)
    cells = skewed_cells(rng, "quad", COUNT)
    cells[[4000, 8999]] = 0
    assert_fails(GEOMETRY, "element 4000 .* degenerate", context.set_block, cells)


def colour(context, size, count):
    colours, n_colours = np.full(-(-count // size), -1, np.int32), c_int32()
    context.call("colour", "poisson", "cells", size, colours, colours.size, byref(n_colours))
    assert set(colours) == set(range(n_colours.value))
    return colours


@pytest.mark.parametrize(("size", "most"), [(1, 4), (16, 6)])
def test_bare_kernels_on_the_hosts_threads(build, rng, size, most):
    module = quad_module(build)
    cells, indices, n_dofs = box_mesh(rng, [21, 10], [2, 2])
    cells, indices = np.ascontiguousarray(cells), np.ascontiguousarray(indices, np.int32)
    context = Context(module).set_block(cells)
    assert not colour(context, size, 210).any()
    context.set_map(indices, n_dofs)
    colours = colour(context, size, 210)
    assert colours.max() < most

    kernels, x, y = Kernels(module), rng.uniform(-1, 1, n_dofs), np.zeros(n_dofs)
    arrays = {INPUT: x, OUTPUT: y, COORDINATES: cells, STORED: kernels.allocate_stored(210)}
    kernels.run("setup", arrays, 0, 210)

    def apply(group):
        begin, end = group * size, min(group * size + size, 210)
        kernels.run("apply", arrays, int(begin), int(end), indices)
        return np.unique(indices[begin:end])

    with ThreadPoolExecutor(3) as threads:
        for each in range(colours.max() + 1):
            written = np.concatenate(list(threads.map(apply, np.flatnonzero(colours == each))))
            assert len(set(written)) == len(written)
    assert_close(y, context.apply("poisson", x))


def test_elements_around_one_dof_all_differ_in_colour(build, rng):
    context = Context(quad_module(build)).set_block(skewed_cells(rng, "quad", 150))
    context.set_map(np.zeros((150, 9)), 1)
    assert len(set(colour(context, 1, 150))) == 150
