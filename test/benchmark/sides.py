"""Times one case with nekc and with its baseline."""

import json
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import log2
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from cases import ROOT, SUITES
from catalogue import Job
from meshes import mesh_file
from results import Result

MAX_PEER_ERROR = 1e-10
TUNING_SECONDS = 0.01

# What `nekc bench --json` prints for an operator.
Report = dict[str, Any]


class BenchmarkError(Exception):
    """A side gave no figure that can be trusted."""


def programs_of(job: Job) -> list[str]:
    """The folders of the programs that run beside nekc."""
    peer = [SUITES[job.case.suite].peer] if job.peer_arguments else []
    return [*peer, "setup"] if job.case.suite == "matrices" else peer


def program_in(folder: str) -> Path:
    return ROOT / "build" / "peers" / folder / "bench"


def problem_arguments(job: Job) -> list[object]:
    case = job.case
    if case.mesh == "gmsh":
        size: list[object] = ["--mesh", mesh_file(case)]
    else:
        size = ["--elements" if case.suite in ("matrices", "calls") else "--dofs", case.size]
    mapped = [] if case.mesh == "local" else ["--mapped"]
    return [*size, *mapped, "--threads", case.threads]


@dataclass
class Bench:
    nekc: Path
    # For every compilation.
    flags: list[str]
    seconds: float
    rounds: int
    # The first is the one for a single thread.
    cores: list[int]
    run: str
    # In GFLOP/s and GB/s, by precision, threads and the working set's size.
    rooflines: dict[object, tuple[float, float]] = field(default_factory=dict)

    def execute(self, words: Sequence[object], threads: int = 1) -> tuple[str, int]:
        """A program's output, and the most bytes that it held."""
        # Left to itself, OpenBLAS picks its best kernels for this processor.
        environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
        # A peer's turns lie between nekc's, and take as long in all.
        peer_seconds = self.seconds * self.rounds / max(1, self.rounds - 1)
        environment |= {"OPENBLAS_NUM_THREADS": "1", "PEER_SECONDS": str(peer_seconds)}
        # Spares the peers MPI's search for a network and its daemon.
        environment |= {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
        environment |= {"OMPI_MCA_ess_singleton_isolated": "1"}
        command = list(map(str, words))
        os.sched_setaffinity(0, self.cores[:threads])
        with (
            TemporaryFile("w+") as errors,
            subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
            ) as process,
        ):
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            if process.returncode != 0:
                ending = f"ended with status {process.returncode}"
                raise BenchmarkError(f"{shlex.join(command)} {ending}\n{errors.read()}".rstrip())
        return output, 1024 * usage.ru_maxrss

    def compile(self, job: Job, *output: object) -> float:
        start = time.perf_counter()
        self.execute([self.nekc, *job.source_arguments, *self.flags, *output])
        return time.perf_counter() - start

    def time_nekc(self, job: Job, *flags: object) -> Report:
        command = [self.nekc, "bench", *job.source_arguments, *problem_arguments(job), *self.flags]
        command += ["--csr"] if job.operator == "sparse" else []
        command += [*flags, "--seconds", self.seconds, "--json"]
        output, peak_bytes = self.execute(command, job.case.threads)
        (report,) = json.loads(output)
        return {**report, "peak_bytes": peak_bytes}

    def time_peer(self, job: Job) -> list[tuple[float, str]]:
        """The rate and name of each variant."""
        suite = SUITES[job.case.suite]
        size = [] if job.case.suite == "matrices" else [job.case.size]
        output, _ = self.execute([program_in(suite.peer), *job.peer_arguments, *size])
        turns = []
        for line in output.splitlines():
            variant, count, seconds, error = line.split()
            if not float(error) <= MAX_PEER_ERROR:  # NaN fails too
                raise BenchmarkError(f"{suite.baseline}'s {variant} is wrong by {error}")
            turns.append((int(count) / float(seconds), variant))
        return turns

    def time_baseline(self, job: Job, tuning: Path) -> list[tuple[float, str]]:
        if job.peer_arguments:
            return self.time_peer(job)
        variations: dict[str, tuple[Job, list[object]]] = {
            "unstructured": (job.changed(mesh="box"), []),
            "precision": (job.changed(precision="f64"), []),
            "threads": (job.changed(threads=1), []),
            "tuning": (job, ["--tuning", tuning]),
        }
        if job.case.suite not in variations:
            return []
        other, flags = variations[job.case.suite]
        report = self.time_nekc(other, *flags, "--no-roofline")
        return [(report["dofs"] / report["seconds"], "nekc")]

    def setup_seconds(self, job: Job, folder: Path) -> float:
        """Of the set-up kernel alone, for an element, in the steady state."""
        library = folder / "timed.so"
        self.compile(job, "--emit", "shared", "--prefix", "timed", "-o", library)
        return float(self.execute([program_in("setup"), library, "timed_module", job.case.size])[0])

    def take_turns(self, job: Job, folder: Path) -> Result:
        """The best of each side. They alternate, so that both meet the same drift."""
        case, tuning = job.case, folder / "tuning.json"
        if case.suite == "tuning":
            command = [self.nekc, "tune", *job.source_arguments, *problem_arguments(job)]
            self.execute([*command, *self.flags, "--seconds", TUNING_SECONDS, "-o", tuning])

        reports = [self.time_nekc(job, "--no-roofline")]
        theirs = self.time_baseline(job, tuning)
        if case.suite == "calls":
            return Result(case, self.run, ours=1e9 * reports[0]["seconds"])
        key = (case.precision, case.threads, round(2 * log2(reports[0]["bytes"])))
        if key not in self.rooflines:
            reports.append(last := self.time_nekc(job))
            self.rooflines[key] = last["peak_gflops_per_second"], last["peak_gbytes_per_second"]
        for turn in range(1, self.rounds):
            if len(reports) <= turn:
                reports.append(self.time_nekc(job, "--no-roofline"))
            if turn < self.rounds - 1 or not job.peer_arguments:
                theirs += self.time_baseline(job, tuning)

        best = min(reports[: self.rounds], key=lambda report: report["seconds"])
        rate, scale = best["dofs"] / best["seconds"], 1e6
        if case.suite == "matrices":
            rate, scale = 1 / (best["seconds"] / case.size + self.setup_seconds(job, folder)), 1e3
        their_rate, variant = max(theirs, default=(0, ""))
        peak_gflops, peak_gbytes = self.rooflines[key]
        return Result(
            case,
            self.run,
            ours=rate / scale,
            theirs=their_rate / scale,
            variant=variant,
            arithmetic_share=best["gflops_per_second"] / peak_gflops,
            bandwidth_share=best["gbytes_per_second"] / peak_gbytes,
            compile_seconds=min(report["compile_seconds"] for report in reports),
            map_cost=best["map_seconds"] / best["seconds"],
            setup_cost=best["setup_seconds"] / best["seconds"],
            dofs=best["dofs"],
            peak_bytes=reports[0]["peak_bytes"],
        )

    def measure(self, job: Job) -> Result:
        result = Result(job.case, self.run)
        try:
            with TemporaryDirectory() as folder:
                if job.case.suite != "compile":
                    return self.take_turns(job, Path(folder))
                best = min(self.compile(job, "-o", f"{folder}/a.o") for _ in range(self.rounds))
                return replace(result, ours=1e3 * best, compile_seconds=best)
        except BenchmarkError as error:
            return replace(result, error=str(error))
