"""Draws the manual's plots."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib  # type: ignore[import-not-found,import-untyped,unused-ignore]
from cases import SUITES, Case
from matplotlib.figure import Figure  # type: ignore[import-not-found,import-untyped,unused-ignore]
from results import Result
from targets import by_row, helmholtz, within

# Told apart with any colour vision, and by their markers in grey.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
MARKERS = "osD^vP"
STYLE = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "nekc",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@dataclass(frozen=True)
class Panel:
    title: str
    covers: Callable[[Case], bool]
    label: Callable[[Case], str] = lambda case: case.row
    # For the ratio, or for the share where there is no baseline. With none, rates are drawn.
    aim: float | None = None


PLOTS = {
    "elemental": (
        Panel("Helmholtz, affine", helmholtz("affine"), lambda case: case.shape, 5),
        Panel("Helmholtz, curved", helmholtz("curved"), lambda case: case.shape, 2.5),
    ),
    "global": (
        Panel("Bake-off problems", within("bakeoff"), lambda case: case.operator.upper(), 1.5),
        Panel("Poisson on tetrahedra", within("tets"), lambda case: case.geometry, 2),
    ),
    "faces": (
        Panel("Interior penalty on hexahedra", within("sipg"), lambda case: case.geometry, 1),
        Panel("Maxwell on tetrahedra", within("maxwell"), lambda case: case.geometry, 0.5),
    ),
    "sizes": (
        Panel(
            "From cache to memory, at degree 4",
            within("sizes"),
            lambda case: f"{case.operator}, {case.geometry} {case.shape}",
        ),
    ),
}


def draw_panel(axes: "matplotlib.axes.Axes", panel: Panel, results: list[Result]) -> None:
    suite = SUITES[results[0].case.suite]
    by_size = suite.column == "size"
    for number, row in enumerate(by_row(results).values()):
        points = sorted(
            (
                result.dofs if by_size else result.case.degree,
                result.ours if panel.aim is None else result.ratio or result.share,
            )
            for result in row
        )
        look = {"color": COLOURS[number % 6], "marker": MARKERS[number % 6], "markersize": 4}
        axes.plot(*zip(*points, strict=True), label=panel.label(row[0].case), **look)
    if panel.aim is None:
        axes.set_ylabel(suite.unit)
    else:
        axes.axhline(panel.aim, color="0.4", linestyle="--", linewidth=1, label="aim")
        axes.set_ylabel(f"Speed over {suite.baseline}" if suite.baseline else "Share of roofline")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    if by_size:
        axes.set(xlabel="DoFs", xscale="log")
    else:
        axes.set(xlabel="Degree", xticks=sorted({result.case.degree for result in results}))
    axes.set_title(panel.title)
    axes.grid(axis="y", color="0.9")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.5)


def draw(results: list[Result], folder: Path, suffix: str = "svg") -> None:
    """Writes each plot for which there are results."""
    for name, panels in PLOTS.items():
        filled = [
            (panel, own)
            for panel in panels
            if (own := [r for r in results if panel.covers(r.case) and not r.error])
        ]
        if not filled:
            continue
        with matplotlib.rc_context(STYLE):
            figure = Figure(figsize=(8.5, 2.9), layout="constrained")
            for number, (panel, own) in enumerate(filled, 1):
                draw_panel(figure.add_subplot(1, len(filled), number), panel, own)
            folder.mkdir(parents=True, exist_ok=True)
            figure.savefig(folder / f"performance-{name}.{suffix}", metadata={"Date": None})
