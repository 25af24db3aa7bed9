"""Forms, and the operators derived from them, against FFCx's values."""

import json

import numpy as np
import pytest
from meshes import SHAPES
from nek import DATA, LONG, Context
from simulator import target

# By file and operator: the fields, the input and the output, by their names in the data.
FORMS = {
    "integrators": {
        "mass": ({}, "u", "v"),
        "helmholtz": ({"kappa": "kappa"}, "u", "v"),
        "convection": ({"a": "a"}, "u", "v"),
        "vector_mass": ({}, "u", "v"),
        "vector_diffusion": ({"kappa": "c"}, "u", "v"),
        "vector_convection": ({"w": "w"}, "", "v"),
        "vector_convection_jacobian": ({"w": "w"}, "u", "v"),
        "source": ({}, "", "v"),
        "entries": ({"kappa": "kappa"}, "u", "v"),
        "convection_adjoint": ({"a": "a"}, "v", "u"),
    },
    "solids": {
        "elasticity": ({}, "u", "v"),
        "svk_energy": ({"w": "w"}, "", ""),
        "svk_residual": ({"w": "w"}, "", "v"),
        "svk_jacobian": ({"w": "w"}, "u", "v"),
        "neo_hookean_energy": ({"w": "w"}, "", ""),
        "neo_hookean_residual": ({"w": "w"}, "", "v"),
        "neo_hookean_jacobian": ({"w": "w"}, "u", "v"),
        "elasticity_matrix": ({}, "u", "v"),
        "svk_matrix": ({"w": "w"}, "u", "v"),
    },
    "stokes": {"stokes": ({}, "up", "vq")},
}
MATRICES = {"entries": "helmholtz", "elasticity_matrix": "elasticity", "svk_matrix": "svk_jacobian"}
# The operators that take another's values.
ORIGINS = {**MATRICES, "convection_adjoint": "convection"}
FILES = {operator: file for file, operators in FORMS.items() for operator in operators}
STOKES_SPACES = {"u": "Velocity", "v": "Velocity", "p": "Pressure", "q": "Pressure"}
# No rule is exact for these, so they take FFCx's degree. The others take `auto`.
NOT_POLYNOMIAL = {"source", "neo_hookean_energy", "neo_hookean_residual", "neo_hookean_jacobian"}


def parameters():
    """By default each form meets each shape at one order, and each order on some shape."""
    for i, operator in enumerate(FILES):
        for j, shape in enumerate(SHAPES):
            if (operator, shape) != ("source", "seg"):
                for order in [1, 2, 3] if LONG else [1 + (i + j) % 3]:
                    yield operator, shape, order


def evaluate(components, points):
    return np.concatenate(
        [sum(c * np.prod(points**powers, axis=1) for c, powers in terms) for terms in components]
    )


def integrate(context, operator, case):
    file = FILES[operator]
    context.set_block([case["vertices"]])

    def interpolate(name):
        space = STOKES_SPACES[name] if file == "stokes" else "V"
        return evaluate(case["functions"][name], context.nodes(space))

    fields, inputs, outputs = FORMS[file][operator]
    for name, value in case["params"].items():
        context.set_param(name, value)
    for field, name in fields.items():
        context.set_field(field, interpolate(name))
    x = np.concatenate([[], *map(interpolate, inputs)])
    if operator in MATRICES:
        y = context.apply(operator).reshape(-1, x.size) @ x
    else:
        y = context.apply(operator, x)
    return y @ np.concatenate([*map(interpolate, outputs)]) if outputs else y.item()


def check(build, operator, shape, order, device="cpu", options=()):
    cases = json.loads((DATA / "ffcx" / f"{ORIGINS.get(operator, operator)}.json").read_text())
    cases = [case for case in cases if (case["shape"], case["order"]) == (shape, order)]
    assert {case["mirrored"] for case in cases} == {False, True}

    defines = {"SHAPE": shape, "P": order}
    if operator in NOT_POLYNOMIAL:
        defines["RULE"] = f"degree({max(case['quadrature_degree'] for case in cases)})"
    source = DATA / "forms" / f"{FILES[operator]}.nek"
    module = build(source, "--only", operator, *target(device), *options, **defines)
    for case in cases:
        value = integrate(Context(module, device), operator, case)
        assert value == pytest.approx(case["value"], rel=1e-10)


@pytest.mark.parametrize(("operator", "shape", "order"), list(parameters()))
def test_form(build, operator, shape, order):
    check(build, operator, shape, order)


@pytest.mark.parametrize(
    ("operator", "shape", "order", "schedule"),
    [
        ("neo_hookean_jacobian", "tri", 2, "element"),
        ("stokes", "tet", 1, "element"),
        ("entries", "quad", 2, "element"),
        ("svk_jacobian", "hex", 2, "line"),
        ("vector_convection_jacobian", "prism", 2, "line"),
        ("neo_hookean_energy", "quad", 3, "line"),
        ("elasticity_matrix", "quad", 2, "line"),
        ("elasticity", "tet", 2, "dense"),
        ("convection_adjoint", "pyr", 2, "dense"),
        ("svk_residual", "tri", 3, "dense"),
    ],
)
def test_form_on_a_gpu(build, operator, shape, order, schedule):
    check(build, operator, shape, order, "cuda", ["--gpu-schedule", schedule])
