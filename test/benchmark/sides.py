"""Times one case with nekc and with its peer."""

import argparse
import json
import os
import shlex
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import Case, program_in

MAX_PEER_ERROR = 1e-10


class BenchmarkError(Exception):
    """A side gave no figure that can be trusted."""


@dataclass(frozen=True)
class Nekc:
    program: Path
    # Further flags for `nekc bench`.
    flags: list[str]

    @property
    def compiler_flags(self) -> list[str]:
        parser = argparse.ArgumentParser(allow_abbrev=False)
        parser.add_argument("--seconds")
        return parser.parse_known_args(self.flags)[1]


# Rates are in the peer's unit, and order the turns.
@dataclass(frozen=True, order=True)
class NekcTurn:
    rate: float
    roofline_share: float
    setup_share: float
    compile_seconds: float


@dataclass(frozen=True, order=True)
class PeerTurn:
    rate: float
    variant: str


@dataclass(frozen=True)
class Result:
    ours: NekcTurn
    theirs: PeerTurn | None

    def __str__(self) -> str:
        peer = f" against {self.theirs.rate:.1f} ({self.theirs.variant})" if self.theirs else ""
        return f"{self.ours.rate:.1f}{peer}"


def output_of(command: list[str]) -> str:
    # Left to itself, OpenBLAS picks its best kernels for this processor.
    environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        status = f"ended with status {run.returncode}"
        raise BenchmarkError(f"{shlex.join(command)} {status}\n{run.stderr}".rstrip())
    return run.stdout


def time_setup(case: Case, nekc: Nekc) -> float:
    """The seconds that the set-up kernel takes for an element, in the steady state."""
    with TemporaryDirectory() as folder:
        library = f"{folder}/timed.so"
        output = ["--emit", "shared", "--prefix", "timed", "-o", library]
        output_of([str(nekc.program), *case.source_arguments, *nekc.compiler_flags, *output])
        timer = [str(program_in("setup")), library, "timed_module", str(case.matrices)]
        return float(output_of(timer))


def time_nekc(case: Case, nekc: Nekc) -> NekcTurn:
    arguments = [*case.source_arguments, *case.mesh_arguments, *nekc.flags]
    (report,) = json.loads(output_of([str(nekc.program), "bench", *arguments, "--json"]))
    count = report["elements" if case.matrices else "dofs"]
    setup_seconds = count * time_setup(case, nekc) if case.matrices else 0
    seconds = report["seconds"] + setup_seconds
    return NekcTurn(
        rate=count / seconds / case.peer.scale,
        roofline_share=report["roofline_share"],
        setup_share=setup_seconds / seconds,
        compile_seconds=report["compile_seconds"],
    )


def time_peer(case: Case) -> list[PeerTurn]:
    """A turn of each variant."""
    if not case.peer_arguments:
        return []
    turns = []
    for line in output_of([str(program_in(case.folder)), *case.peer_arguments]).splitlines():
        variant, size, seconds, error = line.split()
        if not float(error) <= MAX_PEER_ERROR:  # NaN fails too
            raise BenchmarkError(f"{case.peer.name}'s {variant} has a relative error of {error}")
        turns.append(PeerTurn(int(size) / float(seconds) / case.peer.scale, variant))
    return turns


def measure(case: Case, rounds: int, nekc: Nekc) -> Result:
    """The best of each side. They take turns, so that both meet the same drift."""
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(time_nekc(case, nekc))
        theirs += time_peer(case)
    compile_seconds = min(turn.compile_seconds for turn in ours)
    return Result(replace(max(ours), compile_seconds=compile_seconds), max(theirs, default=None))
