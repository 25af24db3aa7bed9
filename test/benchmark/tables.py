"""Lays results out as Markdown: a row for each kind of case, a column for each degree."""

from collections.abc import Callable, Mapping
from statistics import geometric_mean

from cases import Case
from sides import Result

# A case that failed has no result.
Results = Mapping[Case, Result | None]


def table(
    results: Results,
    cell: Callable[[Result], str],
    summary_title: str,
    summary: Callable[[list[Result]], str],
) -> str:
    degrees = sorted({case.degree for case in results})
    lines = [
        ["Degree", *map(str, degrees), summary_title],
        ["---", *["--:"] * (len(degrees) + 1)],
    ]
    for name in dict.fromkeys(case.row for case in results):
        row = {case.degree: result for case, result in results.items() if case.row == name}
        cells = {degree: cell(result) if result else "failed" for degree, result in row.items()}
        measured = [result for result in row.values() if result]
        last = summary(measured) if len(measured) == len(row) else ""
        lines.append([name, *(cells.get(degree, "") for degree in degrees), last])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def rate(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}"


def speed_table(results: Results) -> str:
    return table(
        results,
        lambda result: f"{rate(result.ours)} / {rate(result.theirs)} = {result.ratio:.2f}",
        "Geometric mean",
        lambda row: f"**{geometric_mean(result.ratio for result in row):.2f}**",
    )


def compile_time_table(results: Results) -> str:
    return table(
        results,
        lambda result: f"{result.compile_seconds:.2f}",
        "Longest",
        lambda row: f"{max(result.compile_seconds for result in row):.2f}",
    )


def report(results: Results) -> str:
    parts = []
    for peer in dict.fromkeys(case.peer for case in results):
        parts += [
            f"### {peer.work}: nekc / {peer.name}, in MDoF/s",
            speed_table({case: result for case, result in results.items() if case.peer == peer}),
        ]
    parts += ["### nekc's compile time, in seconds", compile_time_table(results)]
    return "\n\n".join(parts)
