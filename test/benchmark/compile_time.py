"""Print the wall-clock seconds from source to object, for one operator at a time."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHAPES = ["quad", "tri", "hex", "tet", "prism", "pyr"]
# The file, the operator, the geometry and the shapes.
CASES = [
    *(
        ("elemental", operator, geometry, SHAPES)
        for operator in ("mass", "helmholtz")
        for geometry in ("affine", "lagrange(2)")
    ),
    *(("bakeoff", operator, "lagrange(1)", ["hex", "tet"]) for operator in ("mass", "poisson")),
]


def best_time(command: list[str], repeats: int) -> float:
    """Return the shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    """Time each case, and print a row for each degree."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to nekc.")
    parser.add_argument("--nekc", default=str(ROOT / "build/bin/nekc"))
    parser.add_argument("--degrees", type=int, nargs="+", default=[4])
    parser.add_argument("--repeats", type=int, default=3)
    options, flags = parser.parse_known_args()

    print(f"{'':34}" + "".join(f"{shape:>7}" for shape in SHAPES))
    with tempfile.TemporaryDirectory() as folder:
        for degree in options.degrees:
            for file, operator, geometry, shapes in CASES:
                command = [options.nekc, str(ROOT / f"test/data/forms/{file}.nek"), *flags]
                command += ["--only", operator, f"-DP={degree}", f"-DGEOMETRY={geometry}"]
                command += ["-o", f"{folder}/module.o"]
                cells = [
                    f"{best_time([*command, f'-DSHAPE={shape}'], options.repeats):7.2f}"
                    if shape in shapes
                    else " " * 7
                    for shape in SHAPES
                ]
                print(f"{degree} {file:10}{operator:10}{geometry:12}" + "".join(cells), flush=True)


if __name__ == "__main__":
    main()
