"""All the cases, with how each is spelled for nekc and for its peer."""

import os
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import comb
from pathlib import Path
from typing import Any

from cases import HERE, ROOT, Case

FORMS = ROOT / "test" / "data" / "forms"
SHAPES = ("quad", "tri", "hex", "tet", "prism", "pyr")
GEOMETRIES = {"affine": "affine", "linear": "lagrange(1)", "curved": "lagrange(2)"}
LAYOUTS = {"elementwise": "elementwise", "interleaved": "interleaved(8)"}
SIZES = tuple(10**power for power in range(3, 8))

CACHED_BYTES = 256 << 10
# A multiple of every SIMD width.
BATCH = 16


@dataclass(frozen=True)
class Job:
    case: Case
    form: Path
    # The operator's name in the form, and the consts that it needs besides the degree.
    operator: str
    consts: tuple[str, ...]
    # Those before the size. Empty where there is no peer, or it lacks the operator.
    peer_arguments: tuple[object, ...] = ()
    # Whether it is in the covering set.
    is_default: bool = True

    @property
    def source_arguments(self) -> list[str]:
        defines = [f"-D{const}" for const in (f"P={self.case.degree}", *self.consts)]
        precision = ["--precision", self.case.precision]
        return [str(self.form), "--only", self.operator, *defines, *precision]

    def changed(self, is_default: bool = True, **attributes: Any) -> "Job":  # noqa: ANN401
        """With other attributes that are no consts, and no peer."""
        case = replace(self.case, **attributes)
        return replace(self, case=case, peer_arguments=(), is_default=is_default)


def cell_consts(case: Case) -> tuple[str, ...]:
    return (f"SHAPE={case.shape}", f"GEOMETRY={GEOMETRIES[case.geometry]}")


def elemental(operator: str, shape: str, geometry: str, degree: int) -> Job:
    case = Case("elemental", operator, shape, geometry, degree, basis="modified")
    theirs = (operator, shape, geometry, degree)
    return Job(case, FORMS / "elemental.nek", operator, cell_consts(case), theirs)


def bake_off(problem: str, degree: int) -> Job:
    case = Case("bakeoff", problem, "hex", "linear", degree, mesh="box")
    rule = "RULE=gll(P + 1)" if problem == "bp5" else "RULE=gauss(P + 2)"
    operator = "mass" if problem == "bp1" else "poisson"
    return Job(case, FORMS / "bakeoff.nek", operator, (rule,), (problem, degree))


def sipg(geometry: str, degree: int) -> Job:
    case = Case("sipg", "sipg", "hex", geometry, degree, size=500_000)
    theirs = ("sipg-affine" if geometry == "affine" else "sipg-trilinear", degree)
    return Job(case, HERE / "sipg.nek", "sipg", cell_consts(case), theirs)


def maxwell(degree: int) -> Job:
    case = Case("maxwell", "maxwell", "tet", "affine", degree)
    return Job(case, ROOT / "examples" / "maxwell" / "maxwell.nek", "rhs", cell_consts(case))


def general(case: Case) -> Job:
    consts = (*cell_consts(case), f"BASIS={case.basis}", f"LAYOUT={LAYOUTS[case.layout]}")
    return Job(case, HERE / "sweep.nek", case.operator, consts)


def tet_poisson(degree: int) -> Job:
    # At degree 5 the peer's matrix takes 1.5 kB a DoF.
    case = Case("tets", "poisson", "tet", "affine", degree, mesh="box", size=200_000)
    return replace(general(case), peer_arguments=("poisson_tet", degree))


def elemental_jobs() -> Iterator[Job]:
    operators = ("helmholtz", "mass", "bwd", "iproduct", "deriv", "iproduct_deriv")
    for (i, operator), (j, geometry), (k, shape), degree in product(
        enumerate(operators), enumerate(("affine", "curved")), enumerate(SHAPES), range(1, 8)
    ):
        # The last four meet each shape once, with the geometries and degrees in turn.
        is_default = {"helmholtz": True, "mass": degree in (1 + j, 7 - 2 * j)}.get(
            operator, (i + k) % 2 == j and degree == 2 + (i + k) % 5
        )
        yield replace(elemental(operator, shape, geometry, degree), is_default=is_default)


def matrix_jobs() -> Iterator[Job]:
    components = {"mass": 1, "helmholtz": 1, "elasticity": 3, "svk": 3}
    for form, degree in product(components, range(1, 5)):
        matrix_bytes = 8 * (components[form] * comb(degree + 3, 3)) ** 2
        count = BATCH * max(1, CACHED_BYTES // (BATCH * matrix_bytes))
        case = Case("matrices", f"{form}_matrix", "tet", "affine", degree, size=count)
        yield Job(case, HERE / "matrices.nek", case.operator, (), (case.operator, degree))


def integrator_jobs() -> Iterator[Job]:
    linear = ("mass", "helmholtz", "convection", "vector_mass", "vector_diffusion")
    sources = {
        **{name: (FORMS / "integrators.nek", name) for name in linear},
        "vector_convection": (HERE / "convection.nek", "input_convection"),
        "neo_hookean_jacobian": (FORMS / "solids.nek", "neo_hookean_jacobian"),
    }
    rules = {"hex": "gauss(P + 2)", "tet": "degree(2 * P)"}
    for shape, operator, degree in product(rules, sources, range(2, 5)):
        case = Case("integrators", operator, shape, "affine", degree, mesh="box", size=500_000)
        in_mfem = shape == "hex" and operator != "neo_hookean_jacobian"
        consts = (f"SHAPE={shape}", f"RULE={rules[shape]}")
        theirs = (operator, degree) if in_mfem else ()
        yield Job(case, *sources[operator], consts, theirs, is_default=degree == 3)


# In the order of a case's attributes.
SWEEP: tuple[tuple[Any, ...], ...] = (
    ("mass", "poisson", "convection", "elasticity", "advection"),
    SHAPES,
    tuple(GEOMETRIES),
    tuple(range(1, 8)),
    ("lagrange", "modified", "orthogonal"),
    tuple(LAYOUTS),
    ("f64", "f32"),
    ("local", "box", "gmsh"),
    SIZES,
)


def rough_elements(case: Case) -> float:
    dim = 2 if case.shape in ("quad", "tri") else 3
    cells_per_box = {"tri": 2, "tet": 6, "prism": 2, "pyr": 3}.get(case.shape, 1)
    side = case.degree + (1 if case.mesh == "local" else 0)
    return float(cells_per_box * case.size / side**dim)


def is_possible(case: Case) -> bool:
    """Whether it differs from the others, and its mesh can be made and fits in memory."""
    if case.geometry == "linear" and case.shape in ("tri", "tet"):
        return False
    if case.mesh == "local":
        return rough_elements(case) <= 4e6
    if case.basis == "orthogonal" or case.operator == "advection" or case.layout != "elementwise":
        return False
    if case.mesh == "box":
        return rough_elements(case) <= 4e6
    is_tensor = case.shape in ("quad", "hex") and case.geometry != "affine"
    return (is_tensor or case.shape in ("tri", "tet")) and rough_elements(case) <= 1e6


def pairwise_cover(cases: list[Case]) -> set[Case]:
    """Few cases, among which each value of an attribute meets nearly each of another."""

    def pairs(case: Case) -> set[object]:
        return set(combinations(enumerate(vars(case).values()), 2))

    generator = random.Random(1)
    chosen: set[Case] = set()
    covered: set[object] = set()
    while True:
        best = max(generator.sample(cases, 200), key=lambda case: len(pairs(case) - covered))
        if len(pairs(best) - covered) < 3:
            return chosen
        chosen.add(best)
        covered |= pairs(best)


def sweep_jobs(full: bool) -> Iterator[Job]:
    cases = [case for values in product(*SWEEP) if is_possible(case := Case("sweep", *values))]
    # High degrees on curved cells take long to set up.
    cover = pairwise_cover([c for c in cases if c.size <= 1e5 and rough_elements(c) <= 1e5])
    for case in cases:
        if full or case in cover:
            yield replace(general(case), is_default=case in cover)


def nekc_jobs() -> Iterator[Job]:
    """The suites that compare nekc with itself, or with nothing."""

    def models(degree: int) -> list[Job]:
        return [
            bake_off("bp3", degree),
            elemental("helmholtz", "tet", "curved", degree),
            elemental("helmholtz", "hex", "affine", degree),
            tet_poisson(degree).changed(size=10**6),
            sipg("affine", degree),
        ]

    cores = len(os.sched_getaffinity(0))
    sparse = general(Case("threads", "sparse", "hex", "linear", 1, mesh="box", size=100_000))
    for job, size in product(models(4), SIZES):
        is_default = size < 10**7 or job.case.operator == "bp3"
        yield job.changed(is_default, suite="sizes", size=size)
    for job, threads in product([*models(4), sparse], (2, 4, 8, 16, 32, 64)):
        if threads <= cores:
            yield job.changed(suite="threads", threads=threads)
    for job, elements in product(models(2), (1, 8, 64)):
        yield job.changed(job.case.shape == "hex", suite="calls", size=elements)
    for degree in range(2, 8):
        for job in models(degree):
            yield job.changed(degree in (3, 6), suite="precision", precision="f32")
            yield job.changed(
                degree == 4 and job.case.basis == "lagrange", suite="tuning", size=300_000
            )
            if job.case.mesh == "box":
                yield job.changed(degree in (3, 5), suite="unstructured", mesh="gmsh")
    for degree in range(1, 8):
        every = product(("mass", "helmholtz"), SHAPES, ("affine", "curved"))
        for job in [*(elemental(*names, degree) for names in every), *models(degree)[::3]]:
            yield job.changed(degree == 4, suite="compile", mesh="local")
        for job in (sipg("linear", degree), maxwell(degree)):
            yield job.changed(degree == 4, suite="compile")


def all_jobs(full: bool) -> list[Job]:
    jobs = [
        *elemental_jobs(),
        *(bake_off(*values) for values in product(("bp1", "bp3", "bp5"), range(2, 9))),
        *(sipg(*values) for values in product(("affine", "linear"), range(2, 8))),
        *map(tet_poisson, range(2, 6)),
        *matrix_jobs(),
        *integrator_jobs(),
        *map(maxwell, range(1, 6)),
        *sweep_jobs(full),
        *nekc_jobs(),
    ]
    return [job for job in jobs if full or job.is_default]
