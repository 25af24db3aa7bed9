"""Times the JIT's cache in new processes, and what Python adds to a call of libnek.

usage: /usr/bin/python3 measure.py [BUILD_FOLDER]
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build").resolve()
sys.path.insert(0, str(BUILD / "python"))
import nekc  # noqa: E402

TINY = """
space V = lagrange(1)
block cells { shape = seg  geometry = affine }
trial u : V  test v : V
operator mass = u * v * dx
"""


def time_cache(folder: Path) -> None:
    program, form = folder / "hit", ROOT / "examples" / "helmholtz" / "helmholtz.nek"
    subprocess.run(["cc", "-O2", f"-I{BUILD}/include", HERE / "hit.c", "-o", program], check=True)
    for degree in 4, 8:
        library = BUILD / "lib" / "libnek_jit.so"
        command = [
            str(word) for word in (program, library, form, f"-DP={degree}", "--cache", folder)
        ]
        (_, miss), *hits = (
            [float(word) for word in subprocess.check_output(command).split()] for _ in range(11)
        )
        load, hit = np.min(hits, axis=0)
        print(
            f"{form.name}, degree {degree}: miss {miss:.0f} ms, hit {hit:.1f} ms, "
            f"hit and loading the library {load + hit:.1f} ms"
        )


class Lent:
    """Shows an array only through DLPack."""

    def __init__(self, array: NDArray[np.float64]) -> None:
        self.array = array

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __dlpack__(self, stream: None, max_version: tuple[int, int]) -> object:
        return self.array.__dlpack__()


def microseconds(call: Callable[[], object]) -> float:
    return 1e6 * min(timeit.repeat(call, number=50, repeat=500)) / 50


def time_calls() -> None:
    """Whole calls on one element, so libnek's own time is included."""
    context = nekc.Context(nekc.compile(TINY, cache=False))
    context.set_block("cells", [[[0.0], [1.0]]])
    mass, x, y = context["mass"], np.ones(2), np.empty(2)
    print(f"Python, A(x, out=y): {microseconds(lambda: mass(x, out=y)):.1f} µs")
    print(f"Python, A(x):        {microseconds(lambda: mass(x)):.1f} µs")

    lent_x, lent_y = Lent(x), Lent(y)
    print(f"Python, by DLPack:   {microseconds(lambda: mass(lent_x, out=lent_y)):.1f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        time_cache(Path(temporary))
    time_calls()
