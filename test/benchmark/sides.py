"""Times one case with nekc and with its peer."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass

from cases import Case

MAX_PEER_ERROR = 1e-10


class BenchmarkError(Exception):
    """A side gave no figure that can be trusted."""


@dataclass(frozen=True)
class Result:
    """Rates in millions of DoFs a second."""

    ours: float
    theirs: float
    variant: str
    compile_seconds: float

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs


def output_of(command: list[str]) -> str:
    # Left to itself, OpenBLAS picks its best kernels for this processor.
    environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        status = f"ended with status {run.returncode}"
        raise BenchmarkError(f"{shlex.join(command)} {status}\n{run.stderr}".rstrip())
    return run.stdout


def time_nekc(case: Case, dofs: str, bench: list[str]) -> tuple[float, float]:
    """The rate, and the seconds that compiling took."""
    command = [*bench, *case.nekc_arguments, "--dofs", dofs, "--json"]
    (report,) = json.loads(output_of(command))
    return report["mdofs_per_second"], report["compile_seconds"]


def time_peer(case: Case, dofs: str) -> list[tuple[float, str]]:
    """The rate and the name of each variant."""
    rates = []
    for line in output_of([str(case.peer.program), *case.peer_arguments, dofs]).splitlines():
        variant, size, seconds, error = line.split()
        if not float(error) <= MAX_PEER_ERROR:  # NaN fails too
            raise BenchmarkError(f"{case.peer.name}'s {variant} has a relative error of {error}")
        rates.append((1e-6 * int(size) / float(seconds), variant))
    return rates


def measure(case: Case, dofs: int, rounds: int, bench: list[str]) -> Result:
    """The best of each side. They take turns, so that both meet the same drift."""
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(time_nekc(case, str(dofs), bench))
        theirs += time_peer(case, str(dofs))
    rates, compile_seconds = zip(*ours, strict=True)
    return Result(max(rates), *max(theirs), min(compile_seconds))
