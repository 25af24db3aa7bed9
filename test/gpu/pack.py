"""Packs compiled modules, libnek and a small program into a folder, whose run.sh then checks and
times them on a machine that has a GPU and nothing else of nekc's."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DATA = ROOT / "test" / "data"
MOST_BYTES = 64 << 20

SCHEDULES = ("element", "line", "dense")
# By shape: a small element for a thread per element, and a larger one for the other schedules.
ELEMENTS = {
    "seg": ("modified_p2", "gll_lagrange_p4"),
    "quad": ("gll_lagrange_p2", "modified_p4-2"),
    "tri": ("modified_p2", "orthogonal_p2-4"),
    "hex": ("modified_p2", "gll_lagrange_p3-2-4"),
    "tet": ("modified_p2", "modified_p4"),
    "prism": ("orthogonal_p2", "modified_p2-3-4"),
    "pyr": ("modified_p2", "modified_p3-2-4"),
}
# The keys of each operator's input and output in Nektar++'s values.
OPERATORS = {
    "bwd": ("coeffs", "bwd_trans"),
    "iproduct": ("phys", "iproduct_wrt_base"),
    "deriv": ("phys", "phys_deriv"),
    "mass": ("coeffs", "mass"),
    "anisotropic": ("coeffs", "helmholtz_diffusion"),
}

BAKE_OFF = {
    "BP1": ("mass", "gauss(P + 2)"),
    "BP3": ("poisson", "gauss(P + 2)"),
    "BP5": ("poisson", "gll(P + 1)"),
}
TET_GEOMETRIES = {"tet-affine": "affine", "tet-curved": "lagrange(2)"}
# GDoF/s on an H100 by degree from 1, with 0 for none. docs/gpu.md says how they were measured.
LIBCEED = {
    "BP1": (4.81, 18.0, 23.1, 28.7, 29.8, 33.1, 27.7, 28.3),
    "BP3": (1.25, 6.38, 8.48, 7.67, 10.5, 12.1, 8.86, 12.2),
    "BP5": (6.06, 13.5, 19.0, 20.5, 20.4, 20.7, 21.5, 16.3),
}
PROTOTYPE = {
    "BP3": (2.3, 9.4, 13.1, 17.5, 20.4, 28.4, 27.2, 26.5),
    "tet-affine": (102, 137, 155, 111, 49, 22),
    "tet-curved": (0, 29, 32, 25, 17, 11),
}


@dataclass
class Pack:
    """Collects the compilations, and the lists that gpu-run reads."""

    folder: Path
    small: bool
    compilations: list[list[str]] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)

    def write(self, name: str, *words: object) -> None:
        self.lists.setdefault(name, []).append(" ".join(map(str, words)))

    def add_module(self, name: str, source: Path, *options: str, reference: str = "-") -> str:
        path = f"modules/{name}.so"
        self.compilations.append([str(source), "-o", str(self.folder / path), *options])
        self.write("checks.txt", path, 19 if self.small else 613, reference)
        return path

    def add_reference(self, name: str) -> tuple[str, list[str]]:
        """Gives the file of a Nektar++ case's values, and the options that compile the case."""
        case = json.loads((DATA / "nektar" / f"{name}.json").read_text())
        keys = {"nodes": "geometry_nodes", "lambda": "lambda", "D": "diffusion"}
        for operator, (x, y) in OPERATORS.items():
            keys |= {f"x:{operator}": x, f"y:{operator}": y}
        path = f"reference/{name}.txt"
        self.lists[path] = [f"{label} {flatten(case[key])}" for label, key in keys.items()]

        curved = case["geometry"] == "curved"
        return path, [
            f"-DSHAPE={case['shape']}",
            f"-DBASIS={case['basis'].removeprefix('gll_')}",
            f"-DGEOMETRY={'lagrange(2, nodes = equispaced)' if curved else 'affine'}",
            *(f"-D{p}={n}" for p, n in zip(["P", "P2", "P3"], case["order"], strict=False)),
        ]

    def add_elemental(self, shape: str, geometry: str, schedule: str, precision: str) -> None:
        case = f"{shape}_{ELEMENTS[shape][schedule != 'element']}_{geometry}"
        reference, defines = self.add_reference(case)
        path = self.add_module(
            f"{case}_{schedule}_{precision}",
            DATA / "forms" / "elemental.nek",
            *("--only", ",".join(OPERATORS), "--gpu-schedule", schedule, "--precision", precision),
            *defines,
            reference=reference,
        )
        if self.small or (shape in ("hex", "tet") and (geometry, precision) == ("curved", "f64")):
            self.write("sample.txt", path, 37, reference)

    def add_benchmark(self, title: str, degree: int) -> None:
        if title in BAKE_OFF:
            operator, rule = BAKE_OFF[title]
            source, define, kind = DATA / "forms" / "bakeoff.nek", f"RULE={rule}", "mapped"
        else:
            operator, geometry = "helmholtz", TET_GEOMETRIES[title]
            source, define, kind = HERE / "Inputs" / "tets.nek", f"GEOMETRY={geometry}", "local"
        options = ("--only", operator, f"-DP={degree}", f"-D{define}")
        path = self.add_module(f"{title}_p{degree}", source, *options)
        effort = (300, 0) if self.small else (1e7, 0.1)
        others = [
            rates[title][degree - 1] if title in rates else 0 for rates in (LIBCEED, PROTOTYPE)
        ]
        self.write("benchmarks.txt", title, degree, path, operator, kind, *effort, *others)

    def add_behaviour(self, precision: str) -> None:
        path = f"modules/behaviour_{precision}.so"
        source = HERE / "Inputs" / "behaviour.nek"
        options = ["--cut", "coefficients", "--precision", precision]
        options += ["-DP=1"] if self.small else []
        self.compilations.append([str(source), "-o", str(self.folder / path), *options])
        # 54^3 cubes of degree 4 have 10^7 DoFs.
        self.write("checks.txt", path, 2 if self.small else 54, "behaviour")

    def add_all(self) -> None:
        if self.small:
            self.add_elemental("tri", "affine", "element", "f32")
            self.add_elemental("quad", "curved", "line", "f64")
            self.add_elemental("tri", "curved", "dense", "f64")
            self.add_benchmark("BP3", 2)
            self.add_benchmark("tet-affine", 2)
            self.add_behaviour("f32")
            return
        for choice in product(ELEMENTS, ("affine", "curved"), SCHEDULES, ("f64", "f32")):
            self.add_elemental(*choice)
        for degree, title in [
            *product(range(1, 9), BAKE_OFF),
            *product(range(1, 7), TET_GEOMETRIES),
        ]:
            self.add_benchmark(title, degree)
        for precision in ("f64", "f32"):
            self.add_behaviour(precision)


def flatten(values: object) -> str:
    return " ".join(map(flatten, values)) if isinstance(values, list) else repr(values)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def add_example(folder: Path, nekc: list[str]) -> None:
    """The CUDA example, and the output that its README shows."""
    example = ROOT / "examples" / "cuda"
    with tempfile.TemporaryDirectory() as work:
        kernels = Path(work, "heat.o")
        run(*nekc, example / "heat.nek", "--cut", "coefficients", "-o", kernels)
        paths = (f"-I{work}", f"-I{ROOT / 'runtime' / 'include'}", f"-L{folder}")
        run("nvcc", example / "app.cu", kernels, *paths, "-lnek", "-o", folder / "example")
    (output,) = re.findall(r"```text\n(.*?)```", (example / "README.md").read_text(), re.S)
    (folder / "example.txt").write_text(output)


def fill(folder: Path, options: argparse.Namespace) -> None:
    build: Path = options.build
    libnek = build / "lib" / "libnek.so"
    for file in (libnek, libnek.parent / libnek.readlink(), build / "test/bin/gpu-run"):
        shutil.copy(file, folder)
    shutil.copy(HERE / "Inputs" / "run.sh", folder)

    pack = Pack(folder, options.small)
    pack.add_all()
    for name in ("modules", "reference"):
        (folder / name).mkdir()
    for name, lines in pack.lists.items():
        (folder / name).write_text("\n".join([*lines, ""]))

    nekc = [str(build / ("test/bin/nekc-sim" if options.simulator else "bin/nekc"))]
    nekc += ["--target", "cpu,cuda", "--gpu-arch", options.gpu_arch]
    # The other machine's processor may be older than this one's.
    nekc += ["--cpu", "x86-64-v3"] if platform.machine() == "x86_64" else []
    library = [*nekc, "--emit", "shared", "--prefix", "form"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda arguments: run(*library, *arguments), pack.compilations))
    for header in folder.glob("modules/*.h"):
        header.unlink()
    if shutil.which("nvcc") and not options.simulator:
        add_example(folder, nekc)


def main() -> None:
    parser = argparse.ArgumentParser(prog="pack.sh", description=__doc__)
    parser.add_argument("folder", type=Path, help="is made, and must not exist")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a finished build")
    parser.add_argument("--gpu-arch", default="sm_90", help="as nekc takes it (default: sm_90)")
    parser.add_argument("--small", action="store_true", help="six modules, and tiny meshes")
    parser.add_argument("--simulator", action="store_true", help="compile for the simulated GPU")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists")

    try:
        with tempfile.TemporaryDirectory() as work:
            folder = Path(work, "pack")
            folder.mkdir()
            fill(folder, options)
            size = sum(file.stat().st_size for file in folder.rglob("*"))
            if size > MOST_BYTES:
                sys.exit(f"error: the pack has {size >> 20} MiB; name fewer architectures")
            shutil.move(folder, options.folder)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(f"Packed {size / 2**20:.1f} MiB. Copy {options.folder} to the GPU, and run its run.sh.")


if __name__ == "__main__":
    main()
