"""Times nekc beside its peers, the roofline and its targets, and prints Markdown tables."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import plots
import tables
from cases import OUTPUT, ROOT, SUITES, Case
from catalogue import Job, all_jobs
from results import Result, Results, ResultsError
from sides import Bench, programs_of

# Each option that selects cases, with the attribute of a case that it tests.
FILTERS = {
    "suites": "suite",
    "operators": "operator",
    "shapes": "shape",
    "geometry": "geometry",
    "degrees": "degree",
    "bases": "basis",
    "layouts": "layout",
    "precisions": "precision",
    "meshes": "mesh",
    "threads": "threads",
}
MANUAL = ROOT / "docs" / "performance.md"


def subset_of(choices: list[str]) -> Callable[[str], list[str]]:
    """A parser of lists such as `hex,tet`, in which `2-4` stands for `2,3,4`."""

    def expand(span: re.Match[str]) -> str:
        return ",".join(map(str, range(int(span[1]), int(span[2]) + 1))) or span[0]

    def parse(text: str) -> list[str]:
        words = re.sub(r"\b(\d\d?)-(\d\d?)\b", expand, text).split(",")
        for word in words:
            if word not in choices:
                raise argparse.ArgumentTypeError(f"'{word}' is none of {', '.join(choices)}")
        return words

    return parse


def count(text: str) -> int:
    if not 1 <= float(text) <= 1e8:
        raise argparse.ArgumentTypeError(f"{text} is not between 1 and 1e8")
    return int(float(text))


def make_parser(cases: list[Case]) -> argparse.ArgumentParser:
    cores = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(prog="test/benchmark/run.sh", description=__doc__)
    add = parser.add_argument
    add("--full", action="store_true", help="choose among all cases, not only the covering set")
    for option, attribute in FILTERS.items():
        choices = list(dict.fromkeys(str(getattr(case, attribute)) for case in cases))
        add(f"--{option}", type=subset_of(choices), metavar="LIST", help=", ".join(choices))
    add("--dofs", type=count, help="a size in place of each case's own")
    add("--list", action="store_true", help="print the chosen cases, and stop")
    add("--rounds", type=count, default=2, help="turns of each side (default: %(default)s)")
    add("--seconds", type=float, default=0.1, help="of each turn (default: %(default)s)")
    add("--core", type=int, choices=cores, default=cores[-1], metavar="N", help="default: the last")
    add("--nekc", type=Path, metavar="PROGRAM", help="time this nekc, and do not build one")
    add("--results", type=Path, default=OUTPUT / "results.json", metavar="FILE", help="to add to")
    add("--resume", action="store_true", help="skip the cases that have a result there")
    add("--merge", type=Path, nargs="+", default=[], metavar="FILE", help="add these results")
    add("--report", action="store_true", help="time nothing, and report the saved results")
    add("--manual", action="store_true", help=f"redo the tables and plots of {MANUAL.name}")
    add("--worst", type=count, default=tables.WORST, metavar="N", help="rows of each ranking")
    add("flags", nargs="*", metavar="-- FLAG", help="further flags for nekc")
    return parser


def passes(case: Case, options: argparse.Namespace) -> bool:
    return all(
        str(getattr(case, attribute)) in (vars(options)[option] or [str(getattr(case, attribute))])
        for option, attribute in FILTERS.items()
    )


def choose_jobs(options: argparse.Namespace) -> list[Job]:
    jobs = {}
    for job in all_jobs(options.full):
        case = job.case
        if options.dofs and case.suite not in ("matrices", "calls", "compile"):
            case = replace(case, size=options.dofs)
        if passes(case, options):
            jobs[case] = replace(job, case=case)
    return list(jobs.values())


def build(script: str, *arguments: str) -> None:
    command = [str(ROOT / "test" / script), *arguments]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit(f"error: cannot build {' and '.join(arguments)}")


def processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else os.uname().machine


def name_of_run() -> str:
    """Later runs have greater names."""
    command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
    commit = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()) + (f" at {commit}" if commit else "")


def progress(result: Result) -> str:
    if result.error:
        return f"error: {result.error}"
    text = f"{tables.figure(result.ours)} {SUITES[result.case.suite].unit}"
    text += f", {result.ratio:.2f}× {result.variant}" if result.theirs else ""
    return text + (f", {result.share:.0%} of the roofline" if result.share else "")


def run(jobs: list[Job], options: argparse.Namespace, results: Results) -> None:
    results.claim(processor())
    for folder in sorted({folder for job in jobs for folder in programs_of(job)}):
        build("benchmark/build-peer.sh", folder)
    if not options.nekc:
        build("build.sh", "nekc", "nek")
    nekc = (options.nekc or ROOT / "build" / "bin" / "nekc").absolute()
    cores = [options.core, *sorted(os.sched_getaffinity(0) - {options.core})]
    bench = Bench(nekc, options.flags, options.seconds, options.rounds, cores, name_of_run())
    for number, job in enumerate(jobs, 1):
        start = time.perf_counter()
        result = results.by_case[job.case] = bench.measure(job)
        results.save(options.results)
        step = f"[{number}/{len(jobs)}, {time.perf_counter() - start:.1f} s]"
        print(f"{step} {job.case.name(())}: {progress(result)}", file=sys.stderr)


def main() -> int:
    parser = make_parser([job.case for job in all_jobs(full=False)])
    options = parser.parse_args()
    jobs = [] if options.report else choose_jobs(options)
    if not (jobs or options.report):
        parser.error("no case passes all the filters; --full has more")
    if options.nekc and not os.access(options.nekc, os.X_OK):
        parser.error(f"{options.nekc} is not a program")
    if options.list:
        print("\n".join(job.case.name(()) for job in jobs))
        return 0

    results = Results()
    for path in [options.results] * options.results.exists() + options.merge:
        results.merge(path)
    if options.merge:
        results.save(options.results)
    done = {case for case, result in results.by_case.items() if options.resume and not result.error}
    if pending := [job for job in jobs if job.case not in done]:
        run(pending, options, results)

    saved = list(results.by_case.values())
    shown = [results.by_case[job.case] for job in jobs]
    shown = shown or [result for result in saved if passes(result.case, options)]
    if not shown:
        parser.error(f"{options.results} has no such results")
    print(tables.report(tables.sections(shown, results.processor, options.worst)))
    if options.manual:
        parts = tables.sections(saved, results.processor, tables.WORST)
        MANUAL.write_text(tables.fill_markers(MANUAL.read_text("utf-8"), parts), "utf-8")
        plots.draw(saved, MANUAL.parent / "images")
    return 1 if any(result.error for result in shown) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ResultsError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. With --resume, a run goes on from here.")
