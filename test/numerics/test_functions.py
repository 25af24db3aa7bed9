"""The scalar functions, whether a vector library, libm or the GPU computes them."""

import math

import numpy as np
import pytest
from nek import Context
from simulator import target

PLAIN = "acos asin asinh atan atanh cbrt cos cosh erf exp log log10 log2 sin sinh sqrt tan tanh"
# Each takes 0 < s < 1.
CALLS = [
    *(f"{name}(s)" for name in PLAIN.split()),
    "acosh(1 + 4 * (1 + s))",
    "atan2(s, 1 - 3 * s)",
    "expm1(1e-9 * s)",
    "log1p(1e-9 * s)",
    "pow(1 + s, 3 * s)",
]
SOURCE = f"""
block cells {{ shape = seg  geometry = affine  quadrature = gauss(3) }}
trial u : points
field s : points
operator all = interpolate([{", ".join(CALLS)}] * u, points)
"""


@pytest.mark.parametrize("precision", ["f64", "f32"])
@pytest.mark.parametrize(
    ("device", "options"),
    [
        ("cpu", "--cut recompute"),
        ("cpu", "--cut written"),
        ("cpu", "--cut recompute --cpu x86-64"),
        ("cpu", "-O0"),
        ("cuda", "--cut recompute"),
    ],
)
def test_against_libm(build, rng, device, options, precision):
    module = build(SOURCE, "--precision", precision, *target(device), *options.split())
    context = Context(module, device).set_block([[[0], [1]]] * 19)
    points = rng.uniform(0.05, 0.9, 3 * 19).astype(context.real).tolist()
    context.set_field("s", points)
    names = {**vars(math), "cbrt": np.cbrt}
    expected = [eval(call, names, {"s": s}) for call in CALLS for s in points]
    actual = context.apply("all", np.ones(len(points)))
    np.testing.assert_allclose(actual, expected, rtol=16 * np.finfo(context.real).eps)
