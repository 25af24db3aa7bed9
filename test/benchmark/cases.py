"""The benchmark's cases, and how each is spelled for nekc and for its peer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import comb
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "test" / "benchmark"
FORMS = ROOT / "test" / "data" / "forms"

SHAPES = ("quad", "tri", "hex", "tet", "prism", "pyr")
GEOMETRIES = {"affine": "affine", "curved": "lagrange(2)"}
ELEMENTAL = ("helmholtz", "mass")
BAKE_OFF = {
    "bp1": ("mass", "gauss(P + 2)"),
    "bp3": ("poisson", "gauss(P + 2)"),
    "bp5": ("poisson", "gll(P + 1)"),
}
# Each with the components of its functions.
MATRICES = {"mass_matrix": 1, "helmholtz_matrix": 1, "elasticity_matrix": 3, "svk_matrix": 3}
# Each with its file, and its name there.
INTEGRATORS = {
    **{
        name: (FORMS / "integrators.nek", name)
        for name in ("mass", "helmholtz", "convection", "vector_mass", "vector_diffusion")
    },
    "vector_convection": (HERE / "convection.nek", "input_convection"),
    "neo_hookean_jacobian": (FORMS / "solids.nek", "neo_hookean_jacobian"),
}
INTEGRATOR_RULES = {"hex": "gauss(P + 2)", "tet": "degree(2 * P)"}

CACHED_BYTES = 256 << 10
# A multiple of every SIMD width.
BATCH = 16


def program_in(folder: str) -> Path:
    return ROOT / "build" / "peers" / folder / "bench"


@dataclass(frozen=True)
class Peer:
    name: str
    folder: str
    work: str
    unit: str = "MDoF/s"
    # The DoFs or elements a second that make one unit.
    scale: float = 1e6
    note: str = ""


NEKTAR = Peer("Nektar++", "nektar", "Element-local operators")
DEALII = Peer("deal.II", "dealii", "Global vector to global vector")
FFCX = Peer("FFCx", "ffcx", "Element matrices", unit="thousands of elements a second", scale=1e3)
MFEM = Peer(
    "MFEM",
    "mfem",
    "Integrators",
    note="MFEM's two convection kernels are the package's binaries, which are not built for this "
    "processor. A dash marks an operator that MFEM's partial assembly lacks.",
)


@dataclass(frozen=True)
class Case:
    peer: Peer
    operator: str
    shape: str
    geometry: str
    degree: int
    # What nekc compiles, and on what `nekc bench` runs it.
    source_arguments: tuple[str, ...]
    mesh_arguments: tuple[str, ...]
    # Empty where the peer lacks the operator.
    peer_arguments: tuple[str, ...]
    # Of element matrices: how many nekc makes. Their rate counts elements, and set-up too.
    matrices: int = 0

    @property
    def folder(self) -> str:
        return self.peer.folder

    @property
    def programs(self) -> Iterator[str]:
        """The folders of the programs that the case runs beside nekc."""
        if self.peer_arguments:
            yield self.folder
        if self.matrices:
            yield "setup"

    @property
    def row(self) -> str:
        return f"{self.operator} {self.shape} {self.geometry}"

    def __str__(self) -> str:
        return f"{self.peer.name}, {self.row} degree {self.degree}"


def source_arguments(form: Path, operator: str, **consts: object) -> tuple[str, ...]:
    defines = (word for name, value in consts.items() for word in ("-D", f"{name}={value}"))
    return (str(form), "--only", operator, *defines)


def elemental_cases(dofs: str) -> Iterator[Case]:
    for operator, geometry, shape, degree in product(ELEMENTAL, GEOMETRIES, SHAPES, range(1, 8)):
        ours = source_arguments(
            FORMS / "elemental.nek", operator, SHAPE=shape, GEOMETRY=GEOMETRIES[geometry], P=degree
        )
        theirs = (operator, shape, geometry, str(degree), dofs)
        yield Case(NEKTAR, operator, shape, geometry, degree, ours, ("--dofs", dofs), theirs)


def bake_off_cases(dofs: str) -> Iterator[Case]:
    mesh = ("--mapped", "--dofs", dofs)
    for (problem, (operator, rule)), degree in product(BAKE_OFF.items(), range(2, 9)):
        ours = source_arguments(FORMS / "bakeoff.nek", operator, RULE=rule, P=degree)
        theirs = (problem, str(degree), dofs)
        yield Case(DEALII, problem, "hex", "trilinear", degree, ours, mesh, theirs)


def matrix_cases() -> Iterator[Case]:
    for (operator, components), degree in product(MATRICES.items(), range(1, 5)):
        matrix_bytes = 8 * (components * comb(degree + 3, 3)) ** 2
        count = BATCH * max(1, CACHED_BYTES // (BATCH * matrix_bytes))
        ours = source_arguments(HERE / "matrices.nek", operator, P=degree)
        mesh = ("--elements", str(count))
        theirs = (operator, str(degree))
        yield Case(FFCX, operator, "tet", "affine", degree, ours, mesh, theirs, matrices=count)


def integrator_cases(dofs: str) -> Iterator[Case]:
    mesh = ("--mapped", "--dofs", dofs)
    for (shape, rule), operator, degree in product(
        INTEGRATOR_RULES.items(), INTEGRATORS, range(2, 5)
    ):
        ours = source_arguments(*INTEGRATORS[operator], SHAPE=shape, RULE=rule, P=degree)
        in_mfem = shape == "hex" and operator != "neo_hookean_jacobian"
        theirs = (operator, str(degree), dofs) if in_mfem else ()
        yield Case(MFEM, operator, shape, "affine", degree, ours, mesh, theirs)


def all_cases(dofs: int) -> list[Case]:
    size = str(dofs)
    return [*elemental_cases(size), *bake_off_cases(size), *matrix_cases(), *integrator_cases(size)]
