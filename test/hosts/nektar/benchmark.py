"""Prints the times of a Helmholtz solve at degree 4 with nekc, and with Nektar++'s own solvers."""

import argparse
import math

from programs import PROGRAMS, compile_module, run
from sessions import Session

# GlobalSysSoln and Preconditioner.
PATHS = [
    ("IterativeFull", "Diagonal"),
    ("IterativeStaticCond", "Diagonal"),
    ("IterativeStaticCond", "Block"),
    ("IterativeStaticCond", "LowEnergyBlock"),
]


def print_row(name: str, results: dict[str, str], ours: dict[str, str]) -> None:
    if not math.isclose(float(results["norm"]), float(ours["norm"]), rel_tol=1e-7):
        raise RuntimeError(f"{name} has another solution: {results['norm']}, not {ours['norm']}")
    row = f"{name:46}{results['iterations']:>11}{float(results['field']):9.2f}"
    for solve in "first", "second":
        seconds = float(results[solve])
        row += f"{seconds:9.3f} {seconds / float(ours[solve]):5.1f}x"
    print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=6, help="cubes along an axis, from 3")
    session = Session(dim=3, size=parser.parse_args().size)
    module = compile_module("benchmark", "solid.nek", "--only=bwd_trans,helmholtz,jacobi")

    ours = run([PROGRAMS / "benchmark", module], session)
    print(f"{ours['elements']} curved elements of four shapes, {ours['dofs']} DoFs; CPU seconds")
    print(f"{'':46}{'iterations':>11}{'field':>9}{'whole solve':>16}{'next solve':>16}")
    print_row("nekc", ours, ours)
    for system, preconditioner in PATHS:
        options = ["-I", f"GlobalSysSoln={system}", "-I", f"Preconditioner={preconditioner}"]
        results = run([PROGRAMS / "benchmark", "nektar"], session, *options)
        if system == "IterativeFull" and results["simd_calls"] == "0":
            raise RuntimeError("Nektar++ did not use its SIMD kernels")
        print_row(f"Nektar++ {system}, {preconditioner}", results, ours)


if __name__ == "__main__":
    main()
