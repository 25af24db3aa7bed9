"""Assembles operators for sm_80 and sm_90, and checks what ptxas reports.

usage: assemble.py FORMS_FOLDER schedules|spills|limits
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

IS_LONG = os.environ.get("NEKC_LONG_TESTS") == "1"
SHAPES = ("seg", "quad", "tri", "hex", "tet", "prism", "pyr")
AFFINE, CURVED = "affine", "lagrange(2)"
HELMHOLTZ, POISSON = ("elemental.nek", "helmholtz"), ("bakeoff.nek", "poisson")

# Those of the A100, which has the less shared memory.
MOST_THREADS, MOST_REGISTERS, MOST_SHARED_BYTES = 1024, 65536, 163 * 1024
WARP, REGISTER_UNIT, WARP_UNIT = 32, 8, 4

# Each degree and each shape, and the highest degree of the shapes in three dimensions.
SAMPLE = {
    ("hex", 1, CURVED),
    ("pyr", 2, CURVED),
    ("prism", 3, AFFINE),
    ("tet", 4, CURVED),
    ("tri", 5, AFFINE),
    ("quad", 6, CURVED),
    ("seg", 7, CURVED),
    ("hex", 7, AFFINE),
    ("tet", 7, AFFINE),
    ("prism", 7, CURVED),
    ("pyr", 7, AFFINE),
}


@dataclass(frozen=True)
class Case:
    operator: tuple[str, str]
    shape: str
    degree: int
    geometry: str
    schedule: str = "auto"
    may_spill: bool = True


def schedules() -> Iterator[Case]:
    for shape, schedule in product(SHAPES, ("element", "line", "dense")):
        yield Case(HELMHOLTZ, shape, 2, "lagrange(1)", schedule)


def spills() -> Iterator[Case]:
    for degree, shape, geometry in product(range(1, 8), SHAPES, (AFFINE, CURVED)):
        if IS_LONG or (shape, degree, geometry) in SAMPLE:
            yield Case(HELMHOLTZ, shape, degree, geometry, may_spill=False)
    for degree in range(1, 8) if IS_LONG else (4, 7):
        yield Case(POISSON, "hex", degree, "lagrange(1)", may_spill=False)
    for degree in range(1, 8) if IS_LONG else (3,):
        yield Case(POISSON, "tet", degree, AFFINE, may_spill=False)


def limits() -> Iterator[Case]:
    for degree in range(8, 16) if IS_LONG else (8, 15):
        yield Case(POISSON, "hex", degree, "lagrange(1)")
    yield Case(POISSON, "tet", 8, AFFINE)
    yield Case(HELMHOLTZ, "tet", 8, CURVED)


def round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit


def faults(forms: Path, case: Case) -> Iterator[str]:
    file, operator = case.operator
    command = ["nekc", "explain", str(forms / file), "--only", operator, "--target", "cuda"]
    command += [f"-DSHAPE={case.shape}", f"-DP={case.degree}", f"-DGEOMETRY={case.geometry}"]
    command += ["--gpu-schedule", case.schedule]
    nekc = subprocess.run(command, capture_output=True, text=True, check=False)
    if nekc.returncode != 0:
        yield nekc.stderr
        return

    kernels = [text for text in nekc.stdout.split("\n\n") if "  threads " in text]
    if not kernels:
        yield "there is no kernel"
    for text in kernels:
        name = text.partition(":")[0]
        sizes = dict(re.findall(r"^  (threads|shared) +(\d+)", text, re.MULTILINE))
        threads, shared = int(sizes["threads"]), int(sizes["shared"])
        if threads > MOST_THREADS or shared > MOST_SHARED_BYTES:
            yield f"{name} has {threads} threads and {shared} bytes of shared memory"
        reports = re.findall(r"(sm_\d+) +(\d+) registers; (\d+) bytes spilled", text)
        if [report[0] for report in reports] != ["sm_80", "sm_90"]:
            yield f"{name} lacks a report from ptxas"
        for gpu, registers, spilled in reports:
            allocated = round_up(threads, WARP * WARP_UNIT) * round_up(
                int(registers), REGISTER_UNIT
            )
            if allocated > MOST_REGISTERS:
                yield f"{name} cannot launch {threads} threads of {registers} registers on {gpu}"
            if int(spilled) > 0 and not case.may_spill:
                yield f"{name} spills {spilled} bytes on {gpu}"


SUITES: dict[str, Callable[[], Iterator[Case]]] = {
    suite.__name__: suite for suite in (schedules, spills, limits)
}


def main(forms: Path, suite: str) -> int:
    failed = False
    for case in SUITES[suite]():
        for fault in faults(forms, case):
            print(f"{case}: {fault}", flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
