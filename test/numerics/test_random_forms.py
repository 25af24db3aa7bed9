"""Random forms against the dense evaluation, identities that need no reference, and `-O0`.

NEKC_SEEDS=100:400 runs that range of seeds.
"""

import os

import extreme_forms
import numpy as np
import pytest
from meshes import cells_for
from nek import LONG, Context, assert_close, nekc
from random_forms import Case
from simulator import target

SEEDS = range(*map(int, os.environ.get("NEKC_SEEDS", "0:300" if LONG else "0:10").split(":")))
COUNT = 12  # A multiple of every interleaving, so that there is no padding.


def open_context(module, case, rng):
    """With crowded maps, and all data but w and z."""
    context = Context(module, case.device)
    cells = cells_for(rng, case.shape, case.geometry, COUNT)
    context.set_block(0.4 * (cells - cells.mean(axis=1, keepdims=True)) + 0.5)
    for space in "VK":
        entries = context.space_size(space)
        context.set_map(rng.integers(entries, size=entries), entries, space)
    for field, space in case.coefficients.items():
        context.set_field(field, rng.uniform(-1, 1, context.space_size(space)))
    context.set_param("b", rng.uniform(0.5, 1, case.dim))
    return context


def check_identities(context, case, rng):
    tolerance = 1e-3 if case.is_single else 1e-10
    w, u, y = rng.uniform(-0.5, 0.5, (3, context.sizes("jacobian")[0]))

    def residual(at):
        context.set_field("w", at)
        return context.apply("residual")

    step = 1e-5
    difference = (residual(w + step * u) - residual(w - step * u)) / (2 * step)
    noise = 1e-9 * np.abs(residual(w)).max()
    action = context.apply("jacobian", u)
    if not case.is_single:
        np.testing.assert_allclose(action, difference, atol=1e-6 * np.abs(action).max() + noise)

    def check_adjoint(name, adjoint, y):
        forward, backward = context.apply(name, u), context.apply(adjoint, y)
        assert abs(y @ forward - backward @ u) <= tolerance * np.abs(y) @ np.abs(forward) + 1e-14

    if "transposed" in case.operators:
        check_adjoint("jacobian", "transposed", y)
    if "transfer" in case.operators:
        check_adjoint("transfer", "transfer_back", rng.uniform(-1, 1, context.space_size("K")))
    if "nonlinear" in case.operators:
        assert_close(context.apply("nonlinear", w), residual(w), tolerance)
    if "product" in case.operators:
        context.set_field("z", u)
        assert_close(context.apply("product"), action, tolerance)
    if "jacobi" in case.operators:
        diagonal = context.apply("jacobi")
        for dof in rng.integers(len(u), size=5):
            column = context.apply("jacobian", np.arange(len(u)) == dof)
            assert abs(column[dof] - diagonal[dof]) <= tolerance * np.abs(column).max() + 1e-14


@pytest.mark.parametrize("seed", SEEDS)
def test_seed(build, rng, tmp_path, seed):
    case = Case(seed)
    print(case)
    path = tmp_path / "form.nek"
    path.write_text(case.source)
    nekc("check", path, *case.options)
    check_identities(open_context(build(path, *case.options), case, rng), case, rng)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_extreme_values(build, rng, seed):
    case = extreme_forms.Case(seed)
    print(case.source)
    plain = case.fill(Context(build(case.source, "-O0")))
    x = case.scales["w"] * rng.uniform(-1, 1, plain.space_size("V"))
    inputs = {"residual": (), "jacobian": x, "jacobi": ()}
    for cut in ["auto", "recompute", "written", "coefficients"]:
        options = ("--cut", cut, "--precision", case.precision, *target(case.device))
        context = case.fill(Context(build(case.source, *options), case.device))
        for name, u in inputs.items():
            tolerance = 1e-11 if case.precision == "f64" else 1e-5
            assert_close(context.apply(name, u), plain.apply(name, u), tolerance, f"{name}, {cut}")
