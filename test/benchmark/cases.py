"""What a case is, and the suites that cases belong to."""

from dataclasses import dataclass, fields
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "test" / "benchmark"
OUTPUT = ROOT / "build" / "benchmark"


@dataclass(frozen=True)
class Suite:
    title: str
    # What nekc is compared with, if anything.
    baseline: str = ""
    # The folder of the peer's program.
    peer: str = ""
    unit: str = "MDoF/s"
    # The attribute of a case that a table's columns run over.
    column: str = "degree"


SUITES = {
    "elemental": Suite("Element-local operators", "Nektar++", "nektar"),
    "bakeoff": Suite("Bake-off problems", "deal.II", "dealii"),
    "sipg": Suite("The interior-penalty Laplacian", "deal.II", "dealii"),
    "tets": Suite("Poisson on continuous tetrahedra", "MFEM's sparse matrix", "mfem"),
    "matrices": Suite("Element matrices", "FFCx", "ffcx", "thousands of elements a second"),
    "integrators": Suite("Integrators", "MFEM", "mfem"),
    "maxwell": Suite("Maxwell's right-hand side"),
    "sweep": Suite("Every combination"),
    "sizes": Suite("From cache to memory", column="size"),
    "unstructured": Suite("Gmsh's meshes", "a box"),
    "precision": Suite("Single precision", "f64"),
    "threads": Suite("Threads", "one thread", column="threads"),
    "tuning": Suite("Default flags", "the best that `nekc tune` finds"),
    "calls": Suite("One call on a small block", unit="ns", column="size"),
    "compile": Suite("From source to object", unit="ms", column="shape"),
}
TIMES = ("ns", "ms")


@dataclass(frozen=True)
class Case:
    suite: str
    operator: str
    shape: str
    # `affine`; `linear`, of degree 1 but not affine; or `curved`, of degree 2.
    geometry: str
    degree: int
    basis: str = "lagrange"
    layout: str = "elementwise"
    precision: str = "f64"
    # `local` has no map. `box` and `gmsh` are meshes with a continuous one.
    mesh: str = "local"
    # In DoFs, or in elements for `matrices` and `calls`.
    size: int = 10**6
    threads: int = 1

    def name(self, omitted: tuple[str, ...] = ("suite",)) -> str:
        """The attributes that differ from their defaults."""
        if self.suite == self.operator:
            omitted = (*omitted, "suite")
        styles = {"degree": "p={}", "size": "size={:g}", "threads": "threads={}"}
        return " ".join(
            styles.get(field.name, "{}").format(getattr(self, field.name))
            for field in fields(self)
            if field.name not in omitted and getattr(self, field.name) != field.default
        )

    @property
    def row(self) -> str:
        """Its name in its suite's table."""
        sizes = () if self.suite == "sweep" else ("size",)
        basis = ("basis",) if self.suite == "elemental" else ()
        return self.name(("suite", SUITES[self.suite].column, *sizes, *basis))
