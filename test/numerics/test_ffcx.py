"""Forms with fields, vectors and several spaces, against FFCx's values."""

import json

import numpy as np
import pytest
from meshes import SHAPES
from nek import DATA, LONG, Context

# By file and operator: the fields, the input and the output, by their names in the data.
FORMS = {
    "integrators": {
        "mass": ({}, "u", "v"),
        "helmholtz": ({"kappa": "kappa"}, "u", "v"),
        "convection": ({"a": "a"}, "u", "v"),
        "vector_mass": ({}, "u", "v"),
        "vector_diffusion": ({"kappa": "c"}, "u", "v"),
        "vector_convection": ({"w": "w"}, "", "v"),
        "source": ({}, "", "v"),
    },
    "solids": {
        "elasticity": ({}, "u", "v"),
        "svk_energy": ({"w": "w"}, "", ""),
        "neo_hookean_energy": ({"w": "w"}, "", ""),
    },
    "stokes": {"stokes": ({}, "up", "vq")},
}
STOKES_SPACES = {"u": "Velocity", "v": "Velocity", "p": "Pressure", "q": "Pressure"}
# No rule is exact for these, so they take FFCx's degree. The others take `auto`.
NOT_POLYNOMIAL = {"source", "neo_hookean_energy"}


def parameters():
    """By default each form meets each shape at one order, and each order on some shape."""
    forms = [(file, operator) for file in FORMS for operator in FORMS[file]]
    for i, (file, operator) in enumerate(forms):
        for j, shape in enumerate(SHAPES):
            if (operator, shape) != ("source", "seg"):
                for order in [1, 2, 3] if LONG else [1 + (i + j) % 3]:
                    yield file, operator, shape, order


def evaluate(components, points):
    return np.concatenate(
        [sum(c * np.prod(points**powers, axis=1) for c, powers in terms) for terms in components]
    )


def integrate(module, file, operator, case):
    context = Context(module).set_block([case["vertices"]])

    def interpolate(name):
        space = STOKES_SPACES[name] if file == "stokes" else "V"
        return evaluate(case["functions"][name], context.nodes(space))

    fields, inputs, outputs = FORMS[file][operator]
    for name, value in case["params"].items():
        context.set_param(name, value)
    for field, name in fields.items():
        context.set_field(field, interpolate(name))
    y = context.apply(operator, np.concatenate([[], *map(interpolate, inputs)]))
    return y @ np.concatenate([*map(interpolate, outputs)]) if outputs else y.item()


@pytest.mark.parametrize(("file", "operator", "shape", "order"), parameters())
def test_form(build, file, operator, shape, order):
    cases = json.loads((DATA / "ffcx" / f"{operator}.json").read_text())
    cases = [case for case in cases if (case["shape"], case["order"]) == (shape, order)]
    assert {case["mirrored"] for case in cases} == {False, True}

    defines = {"SHAPE": shape, "P": order}
    if operator in NOT_POLYNOMIAL:
        defines["RULE"] = f"degree({max(case['quadrature_degree'] for case in cases)})"
    module = build(DATA / "forms" / f"{file}.nek", "--only", operator, **defines)
    for case in cases:
        assert integrate(module, file, operator, case) == pytest.approx(case["value"], rel=1e-10)
