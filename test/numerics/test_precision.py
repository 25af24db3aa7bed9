"""Single precision, on both targets."""

import numpy as np
import pytest
from meshes import box_mesh, skewed_cells
from nek import ARGUMENT, LONG, Context, Vector, assert_close, assert_fails
from simulator import target
from test_bakeoff import BAKEOFF, dense_operators
from test_nektar import CASES, ELEMENTAL, OPERATORS, SAMPLE, check_case, defines, load
from test_setters import SOURCE, random_values, set_all

F32 = ("--precision", "f32")
TOLERANCE = 1e-5


@pytest.mark.parametrize("name", CASES if LONG else SAMPLE)
def test_nektar(build, rng, name):
    case = load(name)
    check_case(build(ELEMENTAL, "--only", OPERATORS, *F32, **defines(case)), case, rng)


@pytest.mark.parametrize("cut", ["recompute", "written", "coefficients"])
def test_a_mesh_far_from_the_origin(build, rng, device, cut):
    """As floats, these coordinates would be wrong by a whole element."""
    cells, indices, n_dofs = box_mesh(rng, [5, 3, 2], [2] * 3)
    context = Context(build(BAKEOFF, *F32, "--cut", cut, *target(device), P=2), device)
    context.set_block(cells + np.array([3e7, -2e7, 1e7])).set_map(indices, n_dofs)
    x = rng.uniform(-1, 1, n_dofs)
    for name, local in dense_operators(cells, [2] * 3, "gauss", [4] * 3, x[indices]).items():
        expected = np.bincount(indices.ravel(), local.ravel())
        assert_close(context.apply(name, x), expected, TOLERANCE, name)


@pytest.mark.parametrize("cut", ["recompute", "coefficients"])
def test_fields_and_params(build, rng, device, cut):
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    double = set_all(Context(build(SOURCE)), values)
    single = set_all(Context(build(SOURCE, *F32, "--cut", cut, *target(device)), device), values)
    assert single.apply("a", x).dtype == np.float32
    assert_close(single.apply("a", x), double.apply("a", x), TOLERANCE)
    assert_close(single.nodes("K"), double.nodes("K"))

    Vector(single, -values["k"]).bind("k")
    double.set_field("k", -values["k"])
    assert_fails(
        ARGUMENT, "value 1 of `D` is 1e.39, .* single", single.set_param, "D", [1, 1e39, 0, 1]
    )
    assert_fails(ARGUMENT, "value 0 of `k` is -1e.300", single.set_field, "k", np.full(8, -1e300))
    assert_close(single.apply("a", x, x), double.apply("a", x, x), TOLERANCE)


def test_a_number_keeps_its_digits(build, rng, device):
    """Added one after another in floats, these shares would be wrong by 1e-4."""
    source = "block cells { shape = tri  geometry = affine }  operator area = 1 * dx"
    cell = skewed_cells(rng, "tri", 1)
    context = Context(build(source, *F32, *target(device)), device)
    context.set_block(np.tile(cell, (40000, 1, 1)))
    area = 20000 * abs(np.linalg.det(cell[0, 1:] - cell[0, 0]))
    assert_close(context.apply("area"), area, 2e-6)
