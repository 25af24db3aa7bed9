"""A GPU adds to shared DoFs in a fixed order, unless it is told not to."""

import numpy as np
import pytest
from meshes import box_mesh, skewed_cells
from nek import Context, assert_close
from simulator import SCHEDULES, in_both_orders, target
from test_bakeoff import BAKEOFF, dense_operators


def check_mesh(module, rng, cells, indices, n_dofs, degrees, rule, counts):
    context = Context(module, "cuda").set_block(cells)
    context.set_map(indices, n_dofs)
    x, start = rng.uniform(-1, 1, (2, n_dofs))
    tolerance = {8: 1e-12, 4: 1e-5}[context.real.itemsize]
    for name, local in dense_operators(cells, degrees, rule, counts, x[indices]).items():
        y = np.bincount(indices.ravel(), local.ravel(), n_dofs)
        for add_to, expected in [(None, y), (start, start + y)]:
            for deterministic in [1, 0]:
                context.call("set_deterministic", deterministic)
                forward, reverse = in_both_orders(context.apply, name, x, add_to)
                assert_close(forward, expected, tolerance, name)
                assert_close(reverse, expected, tolerance, name)
                # That atomics alone differ shows that the order does change.
                assert (forward.tobytes() == reverse.tobytes()) == bool(deterministic), name


@pytest.mark.parametrize(
    ("degree", "rule", "extra", "options"),
    [
        (1, "gauss", 2, "--gpu-schedule element"),
        (2, "gauss", 2, "--gpu-schedule dense"),
        (3, "gauss", 2, "--gpu-schedule line --cut recompute"),
        (3, "gauss", 2, "--gpu-schedule line --cut coefficients --gpu-elements 2"),
        (4, "gll", 1, ""),
        (2, "gauss", 2, "--precision f32"),
    ],
)
def test_bakeoff(build, rng, degree, rule, extra, options):
    options = [*target("cuda"), *options.split()]
    module = build(BAKEOFF, *options, P=degree, RULE=f"{rule}(P + {extra})")
    mesh = box_mesh(rng, [5, 3, 3], [degree] * 3)
    check_mesh(module, rng, *mesh, [degree] * 3, rule, [degree + extra] * 3)


def quad_module(build, schedule="line"):
    return build(BAKEOFF, *target("cuda"), "--gpu-schedule", schedule, SHAPE="quad", P=2)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_any_number_of_contributions(build, rng, schedule):
    """From none to hundreds, and several from one element."""
    cells = skewed_cells(rng, "quad", 301, warp=0.1)
    indices = (3000 * rng.uniform(size=(301, 9)) ** 4).astype(int)
    assert {0, 1, 2, 3, 4} < set(np.bincount(indices.ravel()))
    check_mesh(quad_module(build, schedule), rng, cells, indices, 3000, [2, 2], "gauss", [4, 4])


def test_a_map_that_shares_nothing(build, rng):
    context = Context(quad_module(build), "cuda").set_block(skewed_cells(rng, "quad", 7, warp=0.1))
    x, start = rng.uniform(-1, 1, (2, 63))
    local = context.apply("mass", x)
    order = rng.permutation(63)
    context.set_map(np.argsort(order), 63)
    assert_close(context.apply("mass", x[order]), local[order])
    assert_close(context.apply("mass", x[order], start), start + local[order])
