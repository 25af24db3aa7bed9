"""Lays results out as Markdown."""

import re
from collections.abc import Callable, Iterable
from statistics import geometric_mean

from cases import SUITES, TIMES
from results import Result
from targets import TARGETS, by_row, has_peer, is_rate

MARKED = re.compile(r"(<!-- benchmark: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# The rows of a list of the worst cases.
WORST = 12


def markdown(heading: list[str], rows: Iterable[list[str]], texts: int = 1) -> str:
    """The first `texts` columns are aligned left, and the others right."""
    rule = ["---"] * texts + ["--:"] * (len(heading) - texts)
    return "\n".join(f"| {' | '.join(line)} |" for line in (heading, rule, *rows))


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def cell(result: Result) -> str:
    if result.error:
        return "failed"
    if result.theirs:
        return f"{figure(result.ours)} ({result.ratio:.2f}×)"
    return figure(result.ours) + (f" ({result.share:.0%})" if result.share else "")


def summary(row: list[Result]) -> list[str]:
    """The mean ratio and the lowest share."""
    if any(result.error for result in row):
        return ["", ""]
    ratios = [result.ratio for result in row if result.theirs]
    mean = f"**{geometric_mean(ratios):.2f}×**" if ratios else ""
    return [mean, f"{min(result.share for result in row):.0%}"]


def grid(results: list[Result], text: Callable[[Result], str], with_summary: bool) -> str:
    """A row for each kind of case, and a column for each value of one attribute."""
    column = SUITES[results[0].case.suite].column
    values = sorted({getattr(result.case, column) for result in results})
    heading = [column.capitalize(), *(f"{v:,}" if isinstance(v, int) else v for v in values)]
    lines = []
    for name, row in by_row(results).items():
        cells = {getattr(result.case, column): text(result) for result in row}
        last = summary(row) if with_summary else []
        lines.append([name, *(cells.get(value, "") for value in values), *last])
    return markdown(heading + (["Mean", "Lowest share"] if with_summary else []), lines)


def ranking(results: Iterable[Result], key: Callable[[Result], float], count: int | None) -> str:
    rows = (
        [
            result.case.name(()),
            figure(result.ours),
            f"{result.ratio:.2f}×" if result.theirs else "",
            f"{result.share:.0%}",
            "bytes" if result.bandwidth_share > result.arithmetic_share else "flops",
        ]
        for result in sorted(results, key=key)[:count]
    )
    return markdown(["Case", "Rate", "Ratio", "Share", "Bound by"], rows)


def suite_table(name: str, results: list[Result], count: int | None) -> str:
    suite = SUITES[name]
    if name == "sweep":
        measured = [result for result in results if not result.error]
        shares = sorted(result.share for result in measured) or [0]
        text = f"{len(measured)} cases, with a median share of {shares[len(shares) // 2]:.0%}."
        return f"{text} The worst, in MDoF/s:\n\n{ranking(measured, lambda r: r.share, count)}"
    if suite.unit in TIMES:
        return f"In {suite.unit}.\n\n{grid(results, cell, with_summary=False)}"
    brackets = f"the ratio to {suite.baseline}" if suite.baseline else "the share of the roofline"
    if suite.baseline and not all(result.theirs or result.error for result in results):
        brackets += ", or where that has no such operator the share of the roofline"
    return f"In {suite.unit}, with {brackets}.\n\n{grid(results, cell, bool(suite.baseline))}"


def setup_cell(result: Result) -> str:
    if result.error:
        return "failed"
    return f"{result.setup_cost:.0f} ({result.map_cost:.0f}); {result.peak_bytes >> 20} MiB"


def sections(results: list[Result], processor: str, count: int | None) -> dict[str, str]:
    """By the names that markers use. Rankings have `count` rows at most."""
    latest = max((result.run for result in results), default="never")
    parts = {"machine": f"{processor}. The latest results are of {latest}."}
    for name in SUITES:
        if own := [result for result in results if result.case.suite == name]:
            parts[name] = suite_table(name, own, count)
            if name == "sizes":
                parts["setup"] = (
                    "Set-up in applications, with the part that builds the map; and the peak "
                    f"memory, the compiler's included.\n\n{grid(own, setup_cell, False)}"
                )
    rates = [result for result in results if is_rate(result.case) and not result.error]
    if peered := [result for result in rates if has_peer(result.case) and result.theirs]:
        parts["ratios"] = ranking(peered, lambda result: result.ratio, count)
    if rates:
        parts["shares"] = ranking(rates, lambda result: result.share, count)
    verdicts = [target.verdict(results) for target in TARGETS]
    parts["targets"] = markdown(["Work", "Aim", "Worst", "Verdict"], verdicts, texts=4)
    # The manual gives these figures without the aims.
    figures = ([work, worst or outcome] for work, _, worst, outcome in verdicts)
    parts["worst"] = markdown(["Work", "Worst"], figures, texts=2)
    return parts


def report(parts: dict[str, str]) -> str:
    titles = {name: suite.title for name, suite in SUITES.items()} | {
        "machine": "Machine and runs",
        "setup": "Set-up",
        "ratios": "Ratios to peers, worst first",
        "shares": "Shares of the roofline, worst first",
        "targets": "Targets",
    }
    shown = (name for name in parts if name != "worst")
    return "\n\n".join(f"## {titles[name]}\n\n{parts[name]}" for name in shown)


def fill_markers(page: str, parts: dict[str, str]) -> str:
    """The page with each section between `<!-- benchmark: NAME -->` and `<!-- end -->`."""
    return MARKED.sub(
        lambda match: f"{match[1]}\n{parts.get(match[2], 'Not measured.')}\n\n{match[3]}", page
    )
