"""Times nekc beside Nektar++, deal.II, FFCx and MFEM on one core, and prints Markdown tables."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import tables
from cases import ROOT, Case, all_cases
from sides import BenchmarkError, Nekc, Result, measure

# Each option that selects cases, with the attribute of a case that it tests.
FILTERS = {
    "peers": "folder",
    "operators": "operator",
    "shapes": "shape",
    "geometry": "geometry",
    "degrees": "degree",
}
DEFAULT_DOFS = 1_000_000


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


def parse_command_line() -> tuple[argparse.Namespace, list[Case]]:
    cases = all_cases(DEFAULT_DOFS)
    cores = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(prog="test/benchmark/run.sh", description=__doc__)
    add = parser.add_argument
    for option, attribute in FILTERS.items():
        choices = list(dict.fromkeys(str(getattr(case, attribute)) for case in cases))
        text = f"some of {','.join(choices)} (default: all)"
        add(f"--{option}", type=subset_of(choices), default=choices, metavar="LIST", help=text)
    add("--dofs", type=count, default=DEFAULT_DOFS, help="size of vectors (default: %(default)s)")
    add("--rounds", type=count, default=3, help="turns of each side (default: %(default)s)")
    add("--core", type=int, choices=cores, default=cores[-1], metavar="N", help="default: the last")
    add("--nekc", type=Path, metavar="PROGRAM", help="time this nekc, and do not build one")
    add("flags", nargs="*", metavar="-- FLAG", help="further flags for `nekc bench`")
    options = parser.parse_args()

    cases = all_cases(options.dofs)
    for option, attribute in FILTERS.items():
        cases = [case for case in cases if str(getattr(case, attribute)) in vars(options)[option]]
    if not cases:
        parser.error("no case passes all the filters")
    if options.nekc and not os.access(options.nekc, os.X_OK):
        parser.error(f"{options.nekc} is not a program")
    return options, cases


def build(script: str, *arguments: str) -> None:
    command = [str(ROOT / "test" / script), *arguments]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit(f"error: cannot build {' and '.join(arguments)}")


def processor() -> str:
    return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])


def main() -> int:
    options, cases = parse_command_line()
    for folder in sorted({folder for case in cases for folder in case.programs}):
        build("benchmark/build-peer.sh", folder)
    if not options.nekc:
        build("build.sh", "nekc", "nek")
    nekc = Nekc((options.nekc or ROOT / "build" / "bin" / "nekc").absolute(), options.flags)

    os.sched_setaffinity(0, {options.core})
    results: dict[Case, Result | None] = {}
    for number, case in enumerate(cases, 1):
        try:
            results[case] = measure(case, options.rounds, nekc)
            outcome = str(results[case])
        except BenchmarkError as error:
            results[case] = None
            outcome = f"error: {error}"
        print(f"[{number}/{len(cases)}] {case}: {outcome}", file=sys.stderr)

    print(f"One core of {processor()}; about {options.dofs:,} DoFs; best of {options.rounds}.\n")
    print(tables.report(results))
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
