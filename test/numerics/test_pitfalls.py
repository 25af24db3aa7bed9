"""Kinds of fault that other finite element kernels have had."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from kernels import Kernels
from meshes import VERTICES, skewed_cells
from nek import DATA, LONG, UNSUPPORTED, Context, Error, assert_close, nekc

BAKEOFF = DATA / "forms" / "bakeoff.nek"
both_levels = pytest.mark.parametrize("level", ["-O0", "-O3"])


def source(shape, operators, geometry="affine", rule="auto"):
    return f"""
    space V = lagrange(1)
    block cells {{ shape = {shape}  geometry = {geometry}  quadrature = {rule} }}
    trial u : V
    test v : V
    {operators}
    """


@both_levels
def test_a_derivative_lowers_the_degree_in_one_direction_only(build, level):
    """u = xz on the unit prism that is extruded along z."""
    forms = """
    operator interpolated = grad(u)[0]^2 * dx
    operator written = grad(x[0] * x[2])[0]^2 * dx
    """
    context = Context(build(source("prism", forms), level))
    x, _, z = context.set_block([VERTICES["prism"][:, [0, 2, 1]]]).nodes().T
    assert_close(context.apply("interpolated", x * z), 1 / 6)
    assert_close(context.apply("written"), 1 / 6)


@both_levels
def test_no_term_is_lost_when_two_rules_are_the_same(build, level):
    form = "operator a = dot(grad(u), grad(v)) * dx(degree(4)) + u * v * dx(degree(5))"
    context = Context(build(source("quad", form), level)).set_block([VERTICES["quad"]])
    x = context.nodes()[:, 0]
    assert_close(x @ context.apply("a", x), 4 / 3)


@both_levels
def test_the_branch_not_taken_gives_no_nan(build, level):
    forms = """
    field s : V
    operator value = select(s > 1e-8, sin(s) / s, 1 - s^2 / 6) * dx
    operator slope = derivative(value, s, v)
    operator curvature = derivative(slope, s, u)
    """
    context = Context(build(source("seg", forms), level)).set_block([VERTICES["seg"]])
    context.set_field("s", [0, 0])
    assert_close(context.apply("value"), 1)
    assert context.apply("slope").tolist() == [0, 0]
    assert_close(context.apply("curvature", [1, 1]), [-1 / 6, -1 / 6])


@both_levels
def test_derivatives_at_zero_are_finite(build, level):
    forms = """
    field w : V[dim]
    field s : V
    trial du : V[dim]
    test dv : V[dim]
    operator drag = derivative(norm(w) * dot(w, dv) * dx, w, du)
    operator entries = matrix(drag)
    operator square = derivative(s^2 * dx, s, v)
    """
    context = Context(build(source("tri", forms), level)).set_block([VERTICES["tri"]])
    context.set_field("w", np.zeros(6))
    assert context.apply("drag", np.arange(6)).tolist() == [0] * 6
    assert context.apply("entries").tolist() == [0] * 36
    for s in [0, -3]:
        context.set_field("s", [s] * 3)
        assert_close(context.apply("square"), [s / 3] * 3)


@both_levels
@pytest.mark.parametrize("mapped", [False, True])
def test_a_form_that_folds_to_zero(build, rng, mapped, level):
    context = Context(build(source("tri", "operator a = 0 * u * v * dx"), level))
    context.set_block(skewed_cells(rng, "tri", 5))
    size = 7 if mapped else 15
    if mapped:
        context.set_map(rng.integers(size, size=15), size)
    x, start = rng.uniform(-1, 1, (2, size))
    assert context.sizes("a") == (size, size)
    assert context.apply("a", x).tolist() == [0] * size
    assert context.apply("a", x, start).tolist() == start.tolist()


@both_levels
def test_a_param_that_simplifies_away_keeps_the_others_in_place(build, level):
    form = "param a  param b  operator slope = interpolate(b * grad(x[0]^2 + a)[0], points)"
    context = Context(build(source("seg", form, rule="gauss(1)"), level))
    context.set_block([[[0], [0.5]]])
    context.set_param("a", 5)
    context.set_param("b", 2)
    assert_close(context.apply("slope"), 1)


@pytest.mark.skipif(not LONG, reason="needs 17 GiB; set NEKC_LONG_TESTS=1")
def test_more_stored_values_than_32_bits_count(build, rng):
    module = build(BAKEOFF, "--only", "poisson", "--cut", "coefficients", P=1, RULE="gauss(8)")
    count = 2**31 // Kernels(module).descriptor.stored_values + 99
    context = Context(module)
    context.set_block(np.tile(skewed_cells(rng, "hex", 1, warp=0.1), (count, 1, 1)))
    y = context.apply("poisson", np.tile(rng.uniform(-1, 1, 8), count)).reshape(count, 8)
    assert y[0].any()
    assert_close(y, np.tile(y[0], count))


@both_levels
def test_degree_15_on_a_small_stack(build, rng, level):
    module = build(BAKEOFF, "--only", "poisson", level, P=15)
    cells = skewed_cells(rng, "hex", 5)

    def energy():
        context = Context(module).set_block(cells)
        x = context.nodes()[:, 0]
        return x @ context.apply("poisson", x)

    usual = threading.stack_size(256 * 1024)
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(energy)
    threading.stack_size(usual)
    volume = np.abs(np.linalg.det(cells[:, [1, 2, 4]] - cells[:, :1])).sum()
    assert_close(result.result(), volume, 1e-10)


@pytest.mark.parametrize("emit", ["obj", "shared"])
def test_output_does_not_depend_on_the_folder(tmp_path, emit):
    outputs = []
    for folder in [tmp_path / "a", tmp_path / "another folder"]:
        folder.mkdir()
        (folder / "form.nek").write_text(BAKEOFF.read_text())
        nekc(folder / "form.nek", "-DSHAPE=pyr", "-DP=2", "--emit", emit, "-o", "out", cwd=folder)
        outputs.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert "out" in outputs[0]
    assert outputs[0] == outputs[1]


def test_a_tangent_stays_small(tmp_path):
    """Mooney-Rivlin, from its energy. Its subexpressions must stay shared."""
    forms = """
    field w : V[dim]
    trial du : V[dim]
    test dv : V[dim]
    let F = I + grad(w)
    let J = det(F)
    let C = J^(-2 / 3) * transpose(F) * F
    let energy = 2 * (tr(C) - 3) + 3 * ((tr(C)^2 - tr(C * C)) / 2 - 3) + 5 * (J - 1)^2
    operator tangent = derivative(derivative(energy * dx, w, dv), w, du)
    """
    (tmp_path / "form.nek").write_text(source("hex", forms, "lagrange(1)", "gauss(2)"))
    for level, most in [("forms", 1500), ("loops", 8000)]:
        code = nekc(tmp_path / "form.nek", "--emit", level, "-o", "-")
        assert 100 < len(re.findall(r"arith\.(?:add|sub|mul|div)f", code)) < most


def test_an_avx512_module_runs_or_names_the_missing_feature(build):
    module = build(source("tri", "operator area = 1 * dx"), "--cpu", "x86-64-v4")
    if "avx512vl" in Path("/proc/cpuinfo").read_text():
        assert_close(Context(module).set_block([VERTICES["tri"]]).apply("area"), 0.5)
        return
    with pytest.raises(Error, match=r"uses `avx\w+`, which this processor lacks") as error:
        Context(module)
    assert error.value.status == UNSUPPORTED
