"""Each GPU schedule against Nektar++'s values, on the simulator and in both thread orders."""

import itertools

import pytest
from meshes import SHAPES, layout
from nek import LONG
from simulator import SCHEDULES, in_both_orders, target
from test_nektar import CASES, ELEMENTAL, OPERATORS, check_case, defines, load

COUNT = 37  # More than a warp's elements, and no multiple of a batch.


def sample():
    """Every schedule, shape and geometry, going through the bases and degrees in turn."""
    for shape, geometry in itertools.product(SHAPES, ["affine", "curved"]):
        names = [name for name in CASES if name.startswith(shape) and name.endswith(geometry)]
        lowest = [name for name in names if "_p2_" in name]
        higher = [name for name in names if name not in lowest]
        for i, schedule in enumerate(SCHEDULES, geometry == "curved"):
            choices = lowest if schedule == "element" else higher
            yield choices[i % len(choices)], schedule


def check(build, rng, name, *options, width=1):
    case = load(name)
    source = ELEMENTAL.read_text().replace(
        "block cells {", f"block cells {{ layout = {layout(width)}"
    )
    operators = OPERATORS if LONG else "bwd,deriv,iproduct_deriv,mass,helmholtz"
    module = build(source, "--only", operators, *options, **defines(case))
    in_both_orders(check_case, module, case, rng, width, "cuda", COUNT, operators)


@pytest.mark.parametrize(
    ("name", "schedule"), list(itertools.product(CASES, SCHEDULES) if LONG else sample())
)
def test_schedule(build, rng, name, schedule):
    check(build, rng, name, *target("cuda"), "--gpu-schedule", schedule)


@pytest.mark.parametrize(
    ("choice", "width"),
    [
        ("--gpu-arch sm_80 --precision f32", 1),
        ("--gpu-arch sm_80 --cut recompute", 3),
        ("--gpu-arch sm_90 --cut written", 32),
    ],
)
@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(
    "name",
    [name for name in CASES if "modified" in name and "-" in name]
    if LONG
    else ["tri_modified_p2-4_curved"],
)
def test_choice(build, rng, name, schedule, choice, width):
    options = ["--target", "cuda", "--gpu-schedule", schedule, *choice.split()]
    check(build, rng, name, *options, width=width)
