"""A GPU keeps the smallest numbers, where its fastest instructions would not."""

import numpy as np
import pytest
from nek import Context
from simulator import target

SOURCE = """
space V = lagrange(1)
block cells { shape = seg  geometry = affine  quadrature = gauss(2) }
trial u : V
trial s : points
test v : V
operator mass = u * v * dx
operator reciprocal = interpolate(1 / s, points)
"""


def segments(build, precision):
    """Two of length 6, whose mass matrix is [[2, 1], [1, 2]]."""
    context = Context(build(SOURCE, "--precision", precision, *target("cuda")), "cuda")
    context.set_block([[[0], [6]], [[6], [12]]]).set_map([0, 1, 1, 2], 3)
    return context


@pytest.mark.parametrize("deterministic", [1, 0])
def test_subnormals_pass_through_the_scatter(build, deterministic):
    context = segments(build, "f32")
    context.call("set_deterministic", deterministic)
    for size in [1e-40, 1e-30]:
        y = context.apply("mass", np.full(3, size))
        np.testing.assert_allclose(y, size * np.array([3, 6, 3]), rtol=1e-4)
    # A term of zero leaves them alone too.
    start = np.array([1e-40, 2e-40, -1e-44], np.float32)
    assert context.apply("mass", np.zeros(3), start).tolist() == start.tolist()


def test_reciprocals_at_the_ends_of_the_range(build):
    context = segments(build, "f64")
    for x in [[1e-308, -1e308, 1.7e308, 3], [0, -np.inf, np.nan, 5e-324]]:
        with np.errstate(all="ignore"):
            expected = 1 / np.array(x)
        np.testing.assert_allclose(context.apply("reciprocal", x), expected, rtol=1e-15)
