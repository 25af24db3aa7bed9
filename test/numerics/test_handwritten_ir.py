"""Hand-written NektarIR against Nektar++'s values.

Elements are scaled copies of a case's, with inputs of different sizes, so that no two results
are alike. Every buffer ends at a guard page.
"""

import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from expansions import Expansion, collocation_derivative, load, lobatto
from handwritten import Function, Space, buffer, call, column_major
from meshes import rotations
from nek import DATA, LONG, assert_close, nekc

INPUTS = Path(__file__).parent / "Inputs"
COUNT = 11  # No multiple of a SIMD width.
TOLERANCE = 1e-11
HEX = "hex_modified_p3-2-4"
CASES = sorted(path.stem for path in (DATA / "nektar").glob("*.json"))
SAMPLE = [
    "seg_gll_lagrange_p4_curved",
    "quad_orthogonal_p4-2_affine",
    "tri_modified_p2-4_curved",
    f"{HEX}_curved",
    "tet_modified_p2-3-4_curved",
    "prism_modified_p2-3-4_affine",
    "pyr_orthogonal_p3-2-4_curved",
]


@pytest.fixture(params=[["-O0"], []], ids=["O0", "default"])
def compile_ir(request, tmp_path):
    """compile_ir(path or text) gives a loaded library."""

    def compile_once(source):
        if not isinstance(source, Path):
            (tmp_path / "kernel.mlir").write_text(source)
            source = tmp_path / "kernel.mlir"
        nekc(source, "--emit", "shared", "-o", tmp_path / "kernel.so", *request.param)
        return ctypes.CDLL(str(tmp_path / "kernel.so"))

    return compile_once


def packed(matrix):
    """DiffCoeffs: the upper triangle by columns."""
    return matrix[np.tril_indices(len(matrix))]


def with_reaction(case, key, scale):
    return case[key] + (scale - case["lambda"]) * case["mass"]


def test_backward_transform(compile_ir, rng):
    case = load(f"{HEX}_affine")
    amplitude = rng.uniform(0.5, 2, (1, COUNT, 1))
    values = buffer(np.nan * amplitude * case["bwd_trans"])
    bases = map(column_major, Expansion(case).bases)
    call(compile_ir(INPUTS / "bwd.mlir"), "bwd", buffer(amplitude * case["coeffs"]), *bases, values)
    assert_close(values, amplitude * case["bwd_trans"], TOLERANCE)


@pytest.mark.parametrize("source", ["helmholtz.mlir", "helmholtz-elements.mlir"])
def test_helmholtz(compile_ir, rng, source):
    case = load(f"{HEX}_affine")
    element = Expansion(case)
    amplitude, volume = rng.uniform(0.5, 2, (2, 1, COUNT, 1))
    result = buffer(np.nan * amplitude * case["coeffs"])
    arguments = [
        buffer(amplitude * case["coeffs"]),
        *map(column_major, element.bases + element.dmats),
        buffer(volume * element.jac[0]),
        *map(buffer, element.weights),
        buffer(packed(case["diffusion"])),
        buffer(element.factors[..., 0].ravel()),
    ]
    call(compile_ir(INPUTS / source), "helmholtz", *arguments, result)
    expected = amplitude * volume * with_reaction(case, "helmholtz_diffusion", 2)
    assert_close(result, expected, TOLERANCE)


def test_loop_writes_only_its_elements(compile_ir, rng):
    case = load("quad_modified_p4-2_affine")
    library = compile_ir(INPUTS / "range.mlir")
    bases = [buffer(table) for table in Expansion(case).bases]
    amplitude = rng.uniform(0.5, 2, (2, 21, 1))
    for begin, end in [(0, 21), (3, 19), (9, 10), (5, 5), (7, 2)]:
        values = buffer(np.full((2, 21, case["num_points"]), -7.0))
        expected = values.copy()
        expected[::-1, begin:end] = amplitude[:, begin:end] * case["bwd_trans"]
        bounds = np.array([begin, end])
        call(library, "swap_fields", bounds, buffer(amplitude * case["coeffs"]), *bases, values)
        assert_close(values, expected, TOLERANCE)


def check_function(library, function):
    call(library, "run", *function.arguments)
    for op, actual, expected in function.outputs:
        assert_close(actual, expected, TOLERANCE, op)


def check_operators(compile_ir, rng, name, fields=1, count=COUNT, **choices):
    """All the operations on whole blocks, in one function."""
    case = load(name)
    element = Expansion(case)
    dim = element.dim
    modes = Space("Basis", [element.basis] * dim, element.degrees + 1)
    kinds = ["radau" if inner else "gll" for inner in element.inner]
    points = Space("Quadrature", kinds, [len(z) for z in element.points])
    size = rng.uniform(0.7, 1.4, (count, 1))
    amplitude = rng.uniform(0.5, 2, (fields, count, 1))
    direction = rng.uniform(0.5, 1.5, (dim, fields, count, 1))

    function = Function(element.shape, count, **choices)
    bases, dmats, weights = (
        [function.table(table) for table in tables]
        for tables in (element.bases, element.dmats, element.weights)
    )
    per_point = case["geometry"] == "curved" or any(element.inner)
    metric_space = points if per_point else Space("Quadrature", kinds, [1] * dim)
    entries = slice(None if per_point else 1)
    jac = function.block(metric_space, size[None] ** dim * element.jac[entries])
    factors = function.block(
        metric_space, element.factors.reshape(dim * dim, 1, -1)[..., entries] / size
    )
    u = function.block(modes, amplitude * case["coeffs"])
    f = function.block(points, amplitude * case["phys"])
    flux = [function.block(points, part * case["phys"]) for part in direction]
    diffusion = function.table(packed(case["diffusion"]))

    def helmholtz(key, scale):
        stiffness = with_reaction(case, key, 0)
        return [amplitude * (size ** (dim - 2) * stiffness + scale * size**dim * case["mass"])]

    expect = function.expect
    measure = {"Jac": jac, "Weights": weights}
    laplacian = {"Block": u, "Bases": bases, "DMats": dmats, **measure}
    volume = amplitude * size**dim
    expect("bwd", points, [amplitude * case["bwd_trans"]], Block=u, Bases=bases)
    expect("mass", modes, [-3 * volume * case["mass"]], Block=u, Bases=bases, **measure, Scale=-3.0)
    expect("iproduct", modes, [volume * case["iproduct_wrt_base"]], Block=f, Bases=bases, **measure)
    gradient = [amplitude / size * part for part in case["phys_deriv"]]
    expect("phys_deriv", points, gradient, Block=f, DMats=dmats, Factors=factors)
    tested = np.einsum("ife,im->fem", direction[..., 0], case["iproduct_wrt_deriv_base"])
    operands = {"Blocks": flux, "Bases": bases, "DMats": dmats, **measure, "Factors": factors}
    expect("iproduct_deriv", modes, [size ** (dim - 1) * tested], **operands)
    expect("helmholtz", modes, helmholtz("helmholtz", 1), **laplacian, Factors=factors)
    operands = {**laplacian, "DiffCoeffs": diffusion, "Factors": factors, "Scale": 0.0}
    expect("helmholtz", modes, helmholtz("helmholtz_diffusion", 0), **operands)
    check_function(compile_ir(function.text()), function)


@pytest.mark.parametrize("tables", ["column-major", "constant"])
@pytest.mark.parametrize("name", CASES if LONG else SAMPLE)
def test_operators(compile_ir, rng, name, tables):
    check_operators(compile_ir, rng, name, tables=tables)


@pytest.mark.parametrize("tables", ["row-major", "strided"])
def test_table_layouts(compile_ir, rng, tables):
    check_operators(compile_ir, rng, "tri_orthogonal_p2-4_curved", tables=tables)


@pytest.mark.parametrize("name", ["quad_modified_p4-2_curved", "tri_modified_p2_affine"])
def test_several_fields(compile_ir, rng, name):
    check_operators(compile_ir, rng, name, fields=3)


@pytest.mark.parametrize("count", [0, 1, 19])
def test_dynamic_element_count(compile_ir, rng, count):
    check_operators(compile_ir, rng, "seg_modified_p4_curved", fields=2, count=count, dynamic=True)


@pytest.mark.parametrize(
    ("name", "layout"),
    [("quad_modified_p4-2_affine", [1, 0]), (f"{HEX}_curved", [1, 2, 0])],
    ids=["quad", "hex"],
)
def test_permuted_layout(compile_ir, rng, name, layout):
    check_operators(compile_ir, rng, name, layout=layout)


@pytest.mark.parametrize("tables", ["column-major", "constant"])
def test_degree_15_on_a_small_stack(compile_ir, rng, tables):
    """On a hex with equal tables in all directions, the matrices are Kronecker products."""
    z, w = lobatto(17)
    basis = np.polynomial.legendre.legvander(z, 15)
    dmat = collocation_derivative(z)
    u = rng.uniform(-1, 1, (COUNT, 16, 16, 16))
    jac = rng.uniform(0.5, 2, (COUNT, 1))
    factors = rotations(rng, 1, 3)[0] + rng.uniform(-0.3, 0.3, (3, 3))

    def integrate(test, trial):
        """(d_test v, d_trial u) on the cube, where None differentiates in no direction."""
        matrices = [
            (dmat @ basis if d == test else basis).T * w @ (dmat @ basis if d == trial else basis)
            for d in range(3)
        ]
        return np.einsum("ap,bq,cr,erqp->ecba", *matrices, u, optimize=True).reshape(COUNT, -1)

    metric = factors.T @ factors
    stiffness = sum(metric[i, j] * integrate(i, j) for i, j in np.ndindex(3, 3))
    modes = Space("Basis", ["orthogonal"] * 3, [16] * 3)
    function = Function("hex", COUNT, tables)
    function.expect(
        "helmholtz",
        modes,
        [jac * (stiffness + integrate(None, None))[None]],
        Block=function.block(modes, u.reshape(1, COUNT, -1)),
        Bases=[function.table(basis)] * 3,
        DMats=[function.table(dmat)] * 3,
        Jac=function.block(Space("Quadrature", ["gll"] * 3, [1] * 3), jac[None]),
        Weights=[function.table(w)] * 3,
        Factors=function.table(factors.ravel()),
    )
    library = compile_ir(function.text())
    usual = threading.stack_size(256 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(check_function, library, function).result()
    finally:
        threading.stack_size(usual)
