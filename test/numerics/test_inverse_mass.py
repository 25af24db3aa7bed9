"""`inverse_mass`: against Nektar++'s forward transform, and against the mass matrix itself."""

import numpy as np
import pytest
from meshes import GEOMETRIES, SHAPES, cells_for, rotations
from nek import LONG, Context, assert_close
from simulator import in_both_orders, target
from test_nektar import CASES, ELEMENTAL, SAMPLE, defines, load

COUNT = 11
SOURCE = """
const SHAPE = hex  const GEOMETRY = affine  const SPACE = lagrange(2)  const RULE = auto
space V = SPACE
block cells { shape = SHAPE  geometry = GEOMETRY  quadrature = RULE }
trial u : V[2]
test v : V[2]
operator mass = dot(u, v) * dx
operator identity = inverse_mass(mass)
operator solved = inverse_mass(dot(grad(u[0]), grad(v[1])) * dx + u[1] * v[0] * dx)
operator transposed = adjoint(solved)
"""


def check_forward(module, case, rng, device):
    """Nektar++'s result does not change when the element is turned and scaled."""
    nodes = np.array(case["geometry_nodes"])
    turns = rotations(rng, COUNT, nodes.shape[1]) * rng.uniform(0.1, 10, (COUNT, 1, 1))
    context = Context(module, device).set_block(np.einsum("eij,nj->eni", turns, nodes))
    amplitude = rng.uniform(0.5, 2, (COUNT, 1))
    assert_close(
        context.apply("fwd", amplitude * case["phys"]), amplitude * case["fwd_trans"], 1e-9
    )


@pytest.mark.parametrize("name", CASES if LONG else [*SAMPLE, *CASES[2::5]])
def test_nektar(build, rng, name):
    case = load(name)
    check_forward(build(ELEMENTAL, "--only", "fwd", **defines(case)), case, rng, "cpu")


@pytest.mark.parametrize("schedule", ["element", "line"])
@pytest.mark.parametrize("name", CASES if LONG else SAMPLE[2:6])
def test_nektar_on_gpu(build, rng, name, schedule):
    case = load(name)
    options = ["--only", "fwd", *target("cuda"), "--gpu-schedule", schedule]
    in_both_orders(check_forward, build(ELEMENTAL, *options, **defines(case)), case, rng, "cuda")


def context_for(build, rng, shape, geometry, *options, scale=1, **choices):
    module = build(SOURCE, *options, SHAPE=shape, GEOMETRY=GEOMETRIES[geometry][0], **choices)
    return Context(module).set_block(scale * cells_for(rng, shape, geometry, COUNT))


def check_identity(context, rng, tolerance=1e-12):
    x = rng.uniform(-1, 1, context.sizes("identity")[0])
    assert_close(context.apply("identity", x), x, tolerance)


@pytest.mark.parametrize("geometry", ["affine", "curved"])
@pytest.mark.parametrize("shape", SHAPES)
def test_undoes_the_mass_matrix(build, rng, shape, geometry):
    check_identity(context_for(build, rng, shape, geometry, "--only", "identity"), rng)


@pytest.mark.parametrize(
    ("shape", "space", "rule", "option"),
    [
        ("hex", "lagrange(2, 3, 1)", "gauss(3, 4, 2)", "-O3"),  # As many points as DoFs.
        ("quad", "lagrange(3)", "gll(4)", "-O3"),  # A diagonal matrix.
        ("quad", "lagrange(3, nodes = gmsh)", "auto", "-O3"),
        ("tri", "lagrange(0)", "auto", "-O3"),
        ("tet", "lagrange(2, nodes = gmsh)", "gauss(4)", "-O0"),
        ("quad", "orthogonal(2, 4)", "gauss(6)", "--cut=recompute"),
    ],
)
def test_choices(build, rng, shape, space, rule, option):
    options = ["--only", "identity", option]
    check_identity(context_for(build, rng, shape, "curved", *options, SPACE=space, RULE=rule), rng)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_single_precision_at_any_size(build, rng, scale):
    options = ["--only", "identity", "--precision", "f32"]
    check_identity(context_for(build, rng, "tet", "curved", *options, scale=scale), rng, 2e-5)


@pytest.mark.parametrize("geometry", ["affine", "curved"])
def test_adjoint(build, rng, geometry):
    context = context_for(build, rng, "tri", geometry, "--only", "solved,transposed")
    x, y = rng.uniform(-1, 1, (2, context.sizes("solved")[0]))
    assert y @ context.apply("solved", x) == pytest.approx(
        x @ context.apply("transposed", y), rel=1e-12
    )


def test_elements_do_not_disturb_each_other(build, rng):
    """Zeros stay zeros, a NaN stays in its element, and the others keep their bits."""
    context = context_for(build, rng, "quad", "curved", "--only", "identity")
    x = rng.uniform(-1, 1, (2, COUNT, 9))
    expected = context.apply("identity", x).reshape(x.shape)
    x[:, 1], expected[:, 1] = 0, 0
    x[0, 2, 0], expected[0, 2] = np.nan, np.nan
    np.testing.assert_array_equal(context.apply("identity", x), expected.ravel())
