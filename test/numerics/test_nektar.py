"""The elemental operators against Nektar++'s values.

A block holds turned, mirrored, scaled and shifted copies of the reference element, with inputs
of different sizes. Their results follow from Nektar++'s, and no two are alike.
"""

import json

import numpy as np
import pytest
from meshes import interleave, layout, rotations
from nek import DATA, LONG, Context, assert_close

ELEMENTAL = DATA / "forms" / "elemental.nek"
OPERATORS = "bwd,iproduct,deriv,iproduct_deriv,mass,helmholtz,anisotropic"
# These read and write each kind of array.
TRANSFERS = "bwd,deriv,iproduct_deriv,mass"
CASES = sorted(path.stem for path in (DATA / "nektar").glob("*.json"))
SAMPLE = [
    "seg_orthogonal_p4_curved",
    "quad_modified_p4-2_affine",
    "tri_modified_p2-4_affine",
    "hex_gll_lagrange_p3-2-4_curved",
    "tet_modified_p2-3-4_affine",
    "prism_orthogonal_p2-3-4_curved",
    "prism_modified_p2-3-4_affine",
    "pyr_modified_p3-2-4_affine",
]
# With the operators that show what each does. `anisotropic` has all that `helmholtz` has.
CHOICES = {
    "--algorithm points": "iproduct,mass,anisotropic",
    "--algorithm modes": "iproduct,mass,anisotropic",
    "--cut recompute": "deriv,iproduct_deriv,anisotropic",
    "--cut written": "deriv,iproduct_deriv,anisotropic",
    "--cut coefficients": "deriv,iproduct_deriv,anisotropic",
    "--cpu x86-64": "bwd,deriv,helmholtz",
}
COUNT = 11  # No multiple of a SIMD width or of an interleaving.
TOLERANCE = {8: 1e-11, 4: 2e-5}  # By the bytes of a value.


def load(name):
    return json.loads((DATA / "nektar" / f"{name}.json").read_text())


def defines(case):
    curved = case["geometry"] == "curved"
    return {
        "SHAPE": case["shape"],
        "BASIS": case["basis"].removeprefix("gll_"),
        "GEOMETRY": "lagrange(2, nodes = equispaced)" if curved else "affine",
        **dict(zip(["P", "P2", "P3"], case["order"], strict=False)),
    }


def check_case(module, case, rng, width=1, device="cpu", count=COUNT, operators=OPERATORS):
    nodes = np.array(case["geometry_nodes"])
    dim = nodes.shape[1]
    context = Context(module, device)
    tolerance = TOLERANCE[context.real.itemsize]
    context.set_param("lambda", case["lambda"])
    context.set_param("D", case["diffusion"])
    scale = rng.uniform(0.7, 1.4, (count, 1))
    amplitude = rng.uniform(0.5, 2, (count, 1))

    def place(turns):
        shifts = rng.uniform(-3, 3, (count, 1, dim))
        context.set_block(scale[:, None] * np.einsum("eij,nj->eni", turns, nodes) + shifts)

    def check(operator, x, y):
        """x and y are [component][element][dof], before the amplitude."""
        if operator not in operators.split(","):
            return
        x = interleave(amplitude * np.array(x), width, np.nan)
        y = interleave(amplitude * np.array(y), width, 0)
        assert_close(context.apply(operator, x), y, tolerance, operator)
        start = rng.uniform(-1, 1, y.size) * np.abs(y).max()
        assert_close(context.apply(operator, x, start), start + y, tolerance, f"{operator}, added")

    def helmholtz(key):
        reaction = case["lambda"] * np.array(case["mass"])
        return scale ** (dim - 2) * (case[key] - reaction) + scale**dim * reaction

    u, f = [case["coeffs"]], [case["phys"]]
    turns = rotations(rng, count, dim)
    place(turns)
    check("bwd", [u], [[case["bwd_trans"]]])
    check("iproduct", [f], [scale**dim * case["iproduct_wrt_base"]])
    check("mass", [u], [scale**dim * case["mass"]])
    check("helmholtz", [u], [helmholtz("helmholtz")])
    check("deriv", [f], np.einsum("eij,jq->ieq", turns, case["phys_deriv"]) / scale)

    direction = rng.uniform(0.5, 1.5, (dim, count, 1))
    tested = np.einsum("ie,eij,jm->em", direction[..., 0], turns, case["iproduct_wrt_deriv_base"])
    check("iproduct_deriv", direction * f, [scale ** (dim - 1) * tested])

    # The block shares one D, which only the turns I and -I preserve.
    place(np.multiply.outer((-1.0) ** np.arange(count), np.eye(dim)))
    check("anisotropic", [u], [helmholtz("helmholtz_diffusion")])


def test_all_cases_are_present():
    assert len(CASES) == 96


@pytest.mark.parametrize("options", [["-O0"], []], ids=["O0", "default"])
@pytest.mark.parametrize("name", CASES)
def test_case(build, rng, name, options):
    case = load(name)
    check_case(build(ELEMENTAL, "--only", OPERATORS, *options, **defines(case)), case, rng)


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("name", CASES if LONG else SAMPLE)
def test_forced_choice(build, rng, name, choice):
    case = load(name)
    operators = OPERATORS if LONG else CHOICES[choice]
    module = build(ELEMENTAL, "--only", operators, *choice.split(), **defines(case))
    check_case(module, case, rng, operators=operators)


@pytest.mark.parametrize("width", [2, 3, 4, 8])
@pytest.mark.parametrize("name", SAMPLE if LONG else SAMPLE[2:5])
def test_interleaved(build, rng, name, width):
    source = ELEMENTAL.read_text().replace(
        "block cells {", f"block cells {{ layout = {layout(width)}"
    )
    case = load(name)
    module = build(source, "--only", TRANSFERS, **defines(case))
    check_case(module, case, rng, width, operators=TRANSFERS)
