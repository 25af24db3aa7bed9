"""Lays results out as Markdown: a row for each kind of case, a column for each degree."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from statistics import geometric_mean

from cases import Case, Peer
from sides import NekcTurn, Result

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
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def rates(result: Result) -> str:
    ours = result.ours.rate
    if not result.theirs:
        return f"{rate(ours)} / –"
    return f"{rate(ours)} / {rate(result.theirs.rate)} = {ours / result.theirs.rate:.2f}"


def mean_ratio(row: list[Result]) -> str:
    ratios = [result.ours.rate / result.theirs.rate for result in row if result.theirs]
    return f"**{geometric_mean(ratios):.2f}**" if ratios else "–"


def nekc_table(
    results: Results,
    value: Callable[[NekcTurn], float],
    style: str,
    summary_title: str,
    summary: Callable[[Iterable[float]], float],
) -> str:
    return table(
        results,
        lambda result: format(value(result.ours), style),
        summary_title,
        lambda row: format(summary(value(result.ours) for result in row), style),
    )


def section(peer: Peer, results: Results) -> Iterator[str]:
    yield f"### {peer.work}: nekc / {peer.name}, in {peer.unit}"
    yield table(results, rates, "Geometric mean", mean_ratio)
    if peer.note:
        yield peer.note
    if any(case.matrices for case in results):
        yield "#### Set-up's share of nekc's time"
        yield nekc_table(results, lambda turn: turn.setup_share, ".0%", "Highest", max)
    yield "#### nekc's share of the roofline"
    yield nekc_table(results, lambda turn: turn.roofline_share, ".0%", "Lowest", min)
    yield "#### nekc's compile time, in seconds"
    yield nekc_table(results, lambda turn: turn.compile_seconds, ".2f", "Longest", max)


def report(results: Results) -> str:
    parts: list[str] = []
    for peer in dict.fromkeys(case.peer for case in results):
        parts += section(peer, {case: results[case] for case in results if case.peer == peer})
    return "\n\n".join(parts)
