"""Compares the adapter with Nektar++, and prints PASS or FAIL for each check.

usage: checks.py MPIRUN
"""

import math
import sys
from dataclasses import replace
from pathlib import Path

from programs import PROGRAMS, compile_module, run
from sessions import Session

PLANE = Session(dim=2, size=6)
SOLID = Session(dim=3, size=3)
COMPARISONS = [
    *(p + name for p in ("", "shuffled_") for name in ("action", "diagonal", "values", "load")),
    "assembled_action",
    "assembled_diagonal",
]
CHANGES = {
    "solution": 1e-8,
    "local_field": 1e-11,
    "longer_field": 1e-11,
    "projected_field": 1e-8,
    "guess": 1e-7,
    "stretched_action": 1e-11,
    "bent_load": 1e-11,
}
MISUSES = {
    "short_x": "x has 3 values, but needs",
    "short_y": "y has 3 values, but needs",
    "overlap": "overlap",
    "no_operator": "no operator `heat`",
    "no_field": "no field `u`",
    "long_field": "values, but needs",
    "broken_field": "not continuous",
    "local_x": "length of the local coefficients",
    "no_diagonal": "`diagonal(load)`",
    "no_convergence": "iterations",
}


def check(name: str, passed: bool, found: object) -> None:
    print(f"{'PASS' if passed else 'FAIL'}: nektar: {name} ({found})", flush=True)


def compare(module: Path, session: Session, ranks: int = 1) -> dict[str, str]:
    return run([sys.argv[1], "-n", str(ranks), PROGRAMS / "compare", module], session)


def check_iterations(name: str, results: dict[str, str], share: float = 0) -> None:
    ours, theirs = int(results["iterations"]), int(results["nektar_iterations"])
    check(name, ours > 10 and abs(ours - theirs) <= max(1, share * theirs), f"{ours}, {theirs}")


def check_agreement(name: str, module: Path, session: Session, ranks: int = 1) -> dict[str, str]:
    results = compare(module, session, ranks)
    if "error" in results:
        raise RuntimeError(f"{name}: {results['error']}")
    errors = {key: float(results[key]) for key in COMPARISONS}
    worst = max(errors, key=errors.__getitem__)
    agree = all(error < 1e-11 for error in errors.values())
    check(f"{name}: operators", agree, f"{worst} {errors[worst]:.1e}")
    if session.dim == 2:
        check_iterations(f"{name}: iterations", results)
    else:
        # Over some 300 iterations rounding moves the count: Nektar++'s own changes by two with the
        # number of ranks. A shorter run is not so sensitive.
        check_iterations(f"{name}: iterations to 1e-10, within 2%", results, share=0.02)
        short = compare(module, replace(session, tolerance=1e-4), ranks)
        check_iterations(f"{name}: iterations to 1e-4", short)
    # Each side stops at a residual of 1e-10, and high modes are ill-conditioned.
    error = float(results["solution"])
    check(f"{name}: solution", error < 1e-7, f"{error:.1e}")
    return results


def check_ranks(name: str, module: Path, session: Session) -> dict[str, str]:
    serial = check_agreement(name, module, session)
    check(f"{name}: has signs", int(serial["negative_signs"]) > 0, serial["negative_signs"])
    for ranks in 2, 4:
        results = check_agreement(f"{name}, {ranks} ranks", module, session, ranks)
        norms = float(serial["norm"]), float(results["norm"])
        check(f"{name}: {ranks} ranks agree with 1", math.isclose(*norms, rel_tol=1e-9), norms)
    return serial


def check_changes(name: str, module: Path, session: Session, ranks: int) -> None:
    """With Dirichlet data outside the space, on which the faces about an edge disagree."""
    rough = replace(session, dirichlet="sin(9*x+7*y)*cos(8*z)", tolerance=1e-12, changes=True)
    results = compare(module, rough, ranks)
    for key, bound in CHANGES.items():
        error = results.get(key, results.get("error"))
        passed = key in results and float(results[key]) < bound
        check(f"{name}, rough data, -n {ranks}: {key.replace('_', ' ')}", passed, error)


def check_refusal(name: str, module: Path, session: Session, reason: str) -> None:
    message = compare(module, session).get("error", "accepted")
    check(f"refuses {name}", reason in message, message)


def main() -> None:
    plane = compile_module("plane", "plane.nek")
    results = check_ranks("2D, half curved", plane, PLANE)
    for misuse, reason in MISUSES.items():
        message = results.get(misuse, "accepted")
        check(f"refuses {misuse.replace('_', ' ')}", reason in message, message)
    norm = float(results["norm_after_failures"])
    check("failed calls leave their output", norm == 0, norm)
    check_agreement("2D, empty blocks", plane, replace(PLANE, curve_degree=1))
    check_changes("2D", plane, PLANE, 1)
    check_iterations("the variable's tolerance", compare(plane, replace(PLANE, own_tolerance=1e-4)))

    cubic = replace(PLANE, degree=5, triangle_degree=3, curve_degree=3)
    options = ["-DP=5", "-DTRI_P=3", "-DGEOMETRY=lagrange(3, nodes = gmsh)"]
    results = check_agreement(
        "2D, two degrees", compile_module("two", "plane.nek", *options), cubic
    )
    check("2D, two degrees: has zero signs", int(results["zero_signs"]) > 0, results["zero_signs"])

    solid = compile_module("solid", "solid.nek")
    check_ranks("3D, curved", solid, SOLID)
    for ranks in 1, 2:
        check_changes("3D", solid, SOLID, ranks)
    affine = compile_module("affine", "solid.nek", "-DP=3", "-DGEOMETRY=affine")
    check_agreement("3D, affine", affine, replace(SOLID, degree=3, curve_degree=1))

    robin = replace(PLANE, condition='<R VAR="u" VALUE="1" PRIMCOEFF="2"/>')
    check_refusal("a Robin condition", plane, robin, "Robin")
    check_refusal("another degree", plane, replace(PLANE, degree=3), "another degree")
    check_refusal("cubic edges", plane, replace(PLANE, curve_degree=3), "higher degree")
    check_refusal("curves in affine blocks", affine, replace(SOLID, degree=3), "higher degree")
    check_refusal("another dimension", plane, SOLID, "has dimension 2")
    for name, session, reason, options in [
        ("another basis", PLANE, "another basis", ["-DBASIS=orthogonal", "--only=bwd_trans"]),
        ("too few points", replace(PLANE, degree=1), "too few", ["-DP=1", "-DTRI_P=1"]),
        ("single precision", PLANE, "f64", ["--precision=f32", "--only=bwd_trans"]),
        ("a module without bwd_trans", PLANE, "bwd_trans", ["--only=load"]),
    ]:
        check_refusal(name, compile_module("refused", "plane.nek", *options), session, reason)


if __name__ == "__main__":
    main()
