"""Hoisting, merging and narrowing keep the answer, for values of any size and for NaN and Inf."""

import numpy as np
import pytest
from meshes import GEOMETRIES, VERTICES, cells_for
from nek import LONG, Context, assert_close
from simulator import target

HEAD = """
space V = lagrange(1)
block cells { shape = hex  geometry = lagrange(1)  quadrature = gauss(2) }
trial u : V
test v : V
field k : V
field m : V
param k0 = 1
operator mass = u * v * dx
"""
cuts = pytest.mark.parametrize("cut", ["auto", "recompute", "written", "coefficients"])


def on_cube(module, device="cpu", size=1.0, **values):
    context = Context(module, device).set_block([size * VERTICES["hex"]])
    for name, value in values.items():
        if name == "k0":
            context.set_param(name, value)
        else:
            context.set_field(name, np.broadcast_to(value, 8))
    return context


@cuts
@pytest.mark.parametrize(
    ("precision", "factors", "sizes"),
    [
        ("f32", ["(k / k0)^2", "k / k0", "k * (1 / k0) * m / k0"], [1e-15, 1e-30, 1e20]),
        ("f64", ["(k / k0)^16", "k / k0 * m / k0", "(k / k0)^-3"], [2.5e20, 1e-200]),
    ],
)
def test_a_ratio_of_extreme_values(build, rng, cut, precision, factors, sizes):
    forms = "".join(f"operator a{i} = {factor} * u * v * dx\n" for i, factor in enumerate(factors))
    module = build(HEAD + forms, "--precision", precision, "--cut", cut)
    x = rng.uniform(-1, 1, 8)
    for size in sizes:
        context = on_cube(module, size=1e-5, k=size, m=size, k0=size)
        for i, factor in enumerate(factors):
            tolerance = 1e-5 if precision == "f32" else 1e-13
            assert_close(context.apply(f"a{i}", x), context.apply("mass", x), tolerance, factor)


@cuts
def test_a_branch_that_is_not_taken(build, device, cut):
    forms = """
    operator equal = select(u > 9, 2 * k * m / (k + m), 2 / (1 / k + 1 / m)) * v * dx
    operator cancelled = select(u > 9, (k + k0) - k0, k) * v * dx
    operator infinite = select(k > 0, k * k0, 0) * u * v * dx
    operator unread = select(k > 0, u, 0) * v * dx
    """
    module = build(HEAD + forms, "--cut", cut, *target(device))
    context = on_cube(module, device, k=0, m=0, k0=np.inf)
    for name in ["equal", "cancelled", "infinite"]:
        assert context.apply(name, np.ones(8)).tolist() == [0] * 8, name
    assert context.apply("unread", np.full(8, np.nan)).tolist() == [0] * 8


def test_a_branch_that_is_not_taken_across_a_face(build):
    forms = """
    let means = [2 * k * m / (k + m), 2 / (1 / k + 1 / m)]
    operator a = select(avg(u) > 9, minus(means[0]), minus(means[1])) * jump(v) * dS
    """
    context = two_cubes(build(HEAD + forms, "--only", "a"), 0)
    context.set_field("k", np.zeros(16))
    context.set_field("m", np.zeros(16))
    assert context.apply("a", np.ones(16)).tolist() == [0] * 16


def two_cubes(module, corner, device="cpu"):
    cells = np.array([VERTICES["hex"], VERTICES["hex"] + [0, 1, 0]])
    context = Context(module, device).set_block(cells + corner)
    context.set_vertices(cells @ [1, 2, 6])
    return context


@cuts
def test_positions_far_from_the_origin_in_f32(build, rng, device, cut):
    forms = """
    const far = 0
    operator cell = (x[0] - far) * u * v * dx
    operator zone = select(x[1] > far + 0.22, u^2, 0) * v * dx
      + select(x[0] < far + 0.2, u, 0) * v * dx
    operator boundary = (x[0] - far) * u * v * ds
    operator bare = (x[0] - far) * jump(u) * jump(v) * dS
    operator mean = (avg(x[2]) - far + jump(x[0])) * avg(u) * avg(v) * dS
    operator load = sin(x[0] - far) * avg(k) * plus(v) * dS
    """
    names = ["cell", "zone", "boundary", "bare", "mean", "load"]
    only = ("--only", ",".join(names))
    near = two_cubes(build(HEAD + forms, *only, "-O0"), 0)
    options = ("--precision", "f32", "--cut", cut, *target(device))
    far = two_cubes(build(HEAD + forms, *only, *options, far=1048576), 1048576, device)
    k, x = rng.uniform(-1, 1, (2, 16))
    near.set_field("k", k)
    far.set_field("k", k)
    for name in names:
        u = x[: near.sizes(name)[0]]
        assert_close(far.apply(name, u), near.apply(name, u), 1e-6, name)


ILL_CONDITIONED = [
    ("tri", "modified(12)", "affine"),
    ("quad", "modified(9, 12)", "curved"),
    ("pyr", "modified(4)", "affine"),
    ("pyr", "modified(6)", "warped"),
    ("tet", "modified(5)", "curved"),
    ("prism", "modified(4, 5, 6)", "affine"),
    ("hex", "modified(6)", "affine"),
    ("quad", "lagrange(9, nodes = gmsh)", "affine"),
]


@pytest.mark.parametrize(("shape", "family", "geometry"), ILL_CONDITIONED[: None if LONG else 4])
def test_the_inverse_mass_in_an_ill_conditioned_basis_in_f32(build, rng, shape, family, geometry):
    source = f"""
    space V = {family}
    space Plain = lagrange(3)
    block cells {{ shape = {shape}  geometry = {GEOMETRIES[geometry][0]} }}
    trial u : V
    test v : V
    operator project = inverse_mass((1 + x[0]) * v * dx)
    operator same = inverse_mass(u * v * dx)
    operator sample = interpolate(u, Plain)
    """
    cells = cells_for(rng, shape, geometry, 2)
    double = Context(build(source, "--only", "sample", "-O0")).set_block(cells)
    single = Context(build(source, "--precision", "f32", "--only", "project,same")).set_block(cells)
    exact = 1 + double.nodes("Plain")[:, 0]
    projection = single.apply("project")
    assert_close(double.apply("sample", projection), exact, 3e-6)
    assert_close(double.apply("sample", single.apply("same", projection)), exact, 1e-5)


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_min_and_max_of_nan_are_nan(build, device, level):
    forms = "operator a = interpolate([min(k, m), max(k, m), min(m, k0), max(k0, m)], element)"
    context = on_cube(build(HEAD + forms, level, *target(device)), device, k=np.nan, m=1, k0=np.nan)
    assert np.isnan(context.apply("a")).all()
