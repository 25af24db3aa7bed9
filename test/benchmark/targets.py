"""The project's aims for speed, and whether results meet them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import geometric_mean

from cases import SUITES, TIMES, Case
from results import Result

# From this share of the bandwidth on, memory is what binds.
MEMORY_BOUND = 0.8


def by_row(results: Iterable[Result]) -> dict[str, list[Result]]:
    rows: dict[str, list[Result]] = {}
    for result in results:
        rows.setdefault(result.case.row, []).append(result)
    return rows


@dataclass(frozen=True)
class Target:
    work: str
    bound: float
    covers: Callable[[Case], bool]
    # Results for which it is 0 do not count.
    value: Callable[[Result], float] = lambda result: result.ratio
    style: str = "{:.2f}×"
    is_upper_bound: bool = False
    # Whether each case must meet it, and not the geometric mean of each row.
    is_for_each: bool = False
    excuses_memory_bound: bool = False

    def verdict(self, results: list[Result]) -> list[str]:
        """The work, the aim, the worst figure with its case, and met or missed."""
        aim = ("≤ " if self.is_upper_bound else "") + self.style.format(self.bound)
        aim += f", or {MEMORY_BOUND:.0%} of bandwidth" if self.excuses_memory_bound else ""
        covered = [result for result in results if self.covers(result.case)]
        failures = sum(1 for result in covered if result.error)
        measured = [result for result in covered if not result.error and self.value(result)]
        if not measured:
            return [self.work, aim, "", "failed" if failures else "not measured"]

        groups = {result.case.name(()): [result] for result in measured}
        groups = groups if self.is_for_each else by_row(measured)
        means = {name: geometric_mean(map(self.value, group)) for name, group in groups.items()}
        sign = -1 if self.is_upper_bound else 1
        missed = [
            name
            for name, group in groups.items()
            if sign * means[name] < sign * self.bound
            and not (
                self.excuses_memory_bound
                and all(result.bandwidth_share >= MEMORY_BOUND for result in group)
            )
        ]
        worst = min(missed or means, key=lambda name: sign * means[name])
        outcome = f"**missed** by {len(missed)} of {len(groups)}" if missed else "met"
        outcome += f"; {failures} **failed**" if failures else ""
        return [self.work, aim, f"{self.style.format(means[worst])}: {worst}", outcome]


def within(*suites: str) -> Callable[[Case], bool]:
    return lambda case: case.suite in suites


def helmholtz(geometry: str) -> Callable[[Case], bool]:
    wanted = ("elemental", "helmholtz", geometry)
    return lambda case: (case.suite, case.operator, case.geometry) == wanted


def has_peer(case: Case) -> bool:
    return bool(SUITES[case.suite].peer)


def is_rate(case: Case) -> bool:
    return SUITES[case.suite].unit not in TIMES


TARGETS = (
    Target("Helmholtz, affine, against Nektar++", 5, helmholtz("affine")),
    Target("Helmholtz, curved, against Nektar++", 2.5, helmholtz("curved")),
    Target(
        "Other elemental operators, against Nektar++",
        2,
        lambda case: case.suite == "elemental" and case.operator != "helmholtz",
        excuses_memory_bound=True,
    ),
    Target("BP1, BP3 and BP5, against deal.II", 1.5, within("bakeoff")),
    Target("Interior penalty, against deal.II", 1, within("sipg")),
    Target("Poisson on tetrahedra, against MFEM's matrix", 2, within("tets")),
    Target("The same, against libCEED", 2, within()),
    Target("Element matrices, against FFCx", 3, within("matrices")),
    Target("Each case, against its peer", 1, has_peer, is_for_each=True),
    Target("Maxwell, of the roofline", 0.5, within("maxwell"), lambda r: r.share, "{:.1%}"),
    Target(
        "Each kernel with no peer, of the roofline",
        0.5,
        within("sweep", "sizes", "integrators", "unstructured"),
        lambda result: 0 if has_peer(result.case) and result.theirs else result.share,
        "{:.0%}",
        is_for_each=True,
    ),
    Target("f32, against f64", 1.7, within("precision")),
    Target(
        "Efficiency of threads",
        0.9,
        within("threads"),
        lambda result: result.ratio / result.case.threads,
        "{:.0%}",
        is_for_each=True,
        excuses_memory_bound=True,
    ),
    Target("Default flags, against tuned", 0.9, within("tuning"), is_for_each=True),
    Target(
        "Compiling degree 4",
        0.3,
        lambda case: case.suite == "compile" and case.degree == 4,
        lambda result: result.compile_seconds,
        "{:.2f} s",
        is_upper_bound=True,
        is_for_each=True,
    ),
    Target(
        "Compiling any case",
        2,
        lambda case: True,
        lambda result: result.compile_seconds,
        "{:.2f} s",
        is_upper_bound=True,
        is_for_each=True,
    ),
    Target("On a GPU, against libCEED", 2, within()),
)
