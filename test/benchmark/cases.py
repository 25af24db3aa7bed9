"""The benchmark's cases, and how each is spelled for nekc and for its peer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FORMS = ROOT / "test" / "data" / "forms"

SHAPES = ("quad", "tri", "hex", "tet", "prism", "pyr")
GEOMETRIES = {"affine": "affine", "curved": "lagrange(2)"}
ELEMENTAL = ("helmholtz", "mass")
BAKE_OFF = {
    "bp1": ("mass", "gauss(P + 2)"),
    "bp3": ("poisson", "gauss(P + 2)"),
    "bp5": ("poisson", "gll(P + 1)"),
}


@dataclass(frozen=True)
class Peer:
    name: str
    folder: str
    work: str

    @property
    def program(self) -> Path:
        return ROOT / "build" / "peers" / self.folder / "bench"


NEKTAR = Peer("Nektar++", "nektar", "Element-local operators")
DEALII = Peer("deal.II", "dealii", "Global vector to global vector")


@dataclass(frozen=True)
class Case:
    peer: Peer
    operator: str
    shape: str
    geometry: str
    degree: int
    nekc_arguments: tuple[str, ...]
    peer_arguments: tuple[str, ...]

    @property
    def row(self) -> str:
        return f"{self.operator} {self.shape} {self.geometry}"

    def __str__(self) -> str:
        return f"{self.row} degree {self.degree}"


def nekc_arguments(form: str, operator: str, **consts: object) -> tuple[str, ...]:
    defines = (word for name, value in consts.items() for word in ("-D", f"{name}={value}"))
    return (str(FORMS / form), "--only", operator, *defines)


def all_cases() -> Iterator[Case]:
    for operator, geometry, shape, degree in product(ELEMENTAL, GEOMETRIES, SHAPES, range(1, 8)):
        ours = nekc_arguments(
            "elemental.nek", operator, SHAPE=shape, GEOMETRY=GEOMETRIES[geometry], P=degree
        )
        theirs = (operator, shape, geometry, str(degree))
        yield Case(NEKTAR, operator, shape, geometry, degree, ours, theirs)

    for (problem, (operator, rule)), degree in product(BAKE_OFF.items(), range(2, 9)):
        ours = (*nekc_arguments("bakeoff.nek", operator, RULE=rule, P=degree), "--mapped")
        yield Case(DEALII, problem, "hex", "trilinear", degree, ours, (problem, str(degree)))
