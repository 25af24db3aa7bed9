"""Integrals over boundary and interior faces, against FFCx's values."""

import itertools
import json

import numpy as np
import pytest
from meshes import SHAPES
from nek import DATA, LONG, Context
from simulator import SCHEDULES, in_both_orders, target
from test_ffcx import evaluate

OPERATORS = ["robin", "sipg_face", "upwind_face"]
# FFCx has no normals on prisms and pyramids.
FORMS = [
    (operator, shape)
    for operator, shape in itertools.product(OPERATORS, SHAPES)
    if operator != "robin" or shape not in ("prism", "pyr")
]


def integrate(context, operator, case):
    vertices = np.array(case["vertices"])
    cells = np.array(case.get("cells", [range(len(vertices))]))
    context.set_block(vertices[cells]).set_vertices(cells)
    for name, value in case["params"].items():
        context.set_param(name, value)
    sides = ["_plus", "_minus"] if "cells" in case else [""]
    nodes = np.split(context.nodes(), len(sides))

    def interpolate(name):
        functions = [case["functions"][name + side] for side in sides]
        return np.concatenate([*map(evaluate, functions, nodes)])

    return context.apply(operator, interpolate("u")) @ interpolate("v")


def check(build, operator, shape, order, device="cpu", options=(), tolerance=1e-10):
    cases = json.loads((DATA / "ffcx" / f"{operator}.json").read_text())
    cases = [case for case in cases if (case["shape"], case["order"]) == (shape, order)]
    assert {case["mirrored"] for case in cases} == {False, True}
    options = ["--only", operator, *target(device), *options]
    context = Context(build(DATA / "forms" / "faces.nek", *options, SHAPE=shape, P=order), device)
    for case in cases:
        assert integrate(context, operator, case) == pytest.approx(case["value"], rel=tolerance)


def orders(shape, turn):
    """By default one, and on solids a low one."""
    return [1, 2, 3] if LONG else [1 + turn % (3 if shape in ("seg", "quad", "tri") else 2)]


@pytest.mark.parametrize(
    ("operator", "shape", "order"),
    [(*form, order) for i, form in enumerate(FORMS) for order in orders(form[1], i)],
)
def test_form(build, operator, shape, order):
    check(build, operator, shape, order)


@pytest.mark.parametrize(
    ("operator", "shape", "order", "schedule"),
    [
        (*form, 1 if schedule == "element" else 2, schedule)
        for form, schedule in itertools.product(FORMS, SCHEDULES)
    ]
    if LONG
    else [
        ("robin", "tri", 2, "element"),
        ("sipg_face", "quad", 2, "element"),
        ("robin", "quad", 3, "line"),
        ("upwind_face", "hex", 1, "line"),
        ("sipg_face", "tri", 3, "line"),
        ("sipg_face", "tet", 1, "dense"),
        ("upwind_face", "pyr", 1, "dense"),
    ],
)
def test_form_on_a_gpu(build, operator, shape, order, schedule):
    in_both_orders(check, build, operator, shape, order, "cuda", ["--gpu-schedule", schedule])


def test_single_precision(build, device):
    check(build, "sipg_face", "tri", 2, device, ["--precision", "f32"], 1e-4)
