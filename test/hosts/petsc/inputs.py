"""Meshes and modules for the checks' programs, and a way to run those."""

import hashlib
import subprocess
from pathlib import Path

import meshio
import numpy as np
from conforming import Mesh, symmetries
from meshes import VERTICES

HERE = Path(__file__).resolve().parent
# meshio's name, and Gmsh's vertices in lattice numbers.
GMSH_CELLS = {
    "tri": ("triangle", [0, 1, 2]),
    "quad": ("quad", [0, 1, 3, 2]),
    "tet": ("tetra", [0, 1, 2, 3]),
    "hex": ("hexahedron", [0, 1, 3, 2, 4, 5, 7, 6]),
    "prism": ("wedge", [0, 4, 1, 2, 5, 3]),
    "pyr": ("pyramid", [0, 1, 3, 2, 4]),
}
FACES = {2: "line", 3: "triangle", 4: "quad"}

Results = dict[str, float]


class ProgramError(Exception):
    pass


def unmirrored(shape: str, cell: np.ndarray) -> np.ndarray:
    """The first order of a cell's vertices that has det J > 0, as Gmsh's have."""
    axes = np.flatnonzero(VERTICES[shape].sum(axis=1) == 1)
    turns = cell[symmetries(shape)]
    return turns[np.argmax(np.linalg.det(turns[:, axes] - turns[:, :1]) > 0)]


class Inputs:
    def __init__(self, nekc_build: Path, folder: Path) -> None:
        self.nekc, self.folder = nekc_build / "bin" / "nekc", folder
        self.modules: set[str] = set()
        self.messages = ""  # what the last program wrote to stderr

    def mesh(self, mesh: Mesh, *shapes: str) -> str:
        """The option that reads these shapes of a mesh. Its side at x = 0 is "Face Sets" 1."""
        numbers: dict[tuple[float, ...], int] = {}
        cells: dict[str, list[list[int]]] = {}
        faces: dict[str, list[list[int]]] = {}
        for shape in shapes or mesh.shapes:
            name, order = GMSH_CELLS[shape]
            for turned in mesh.grid[shape]:
                cell = unmirrored(shape, turned)[order]
                row = np.array([numbers.setdefault(tuple(v), len(numbers)) for v in cell])
                cells.setdefault(name, []).append(list(row))
                if len(face := row[cell[:, 0] == 0]) >= mesh.dim:
                    faces.setdefault(FACES[len(face)], []).append(list(face))
        blocks = [*faces.items(), *cells.items()]
        tags = [np.ones(len(rows), int) for _, rows in blocks]
        data = {"gmsh:physical": tags, "gmsh:geometrical": tags}
        points = np.pad(mesh.place(np.array(list(numbers))), [(0, 0), (0, 3 - mesh.dim)])
        file = "-".join(shapes or mesh.shapes) + ".msh"
        meshio.Mesh(points, blocks, cell_data=data).write(
            self.folder / file, "gmsh22", binary=False
        )
        return f"-dm_plex_filename {file} -dm_plex_gmsh_hybrid 0"

    def module(self, forms: str, declarations: str, *options: str) -> str:
        """The option that loads one of the .nek files here, after these declarations."""
        source = f'{declarations}\nimport "{forms}.nek"\n'
        stem = hashlib.sha256(repr((source, options)).encode()).hexdigest()[:12]
        if stem not in self.modules:
            (self.folder / f"{stem}.nek").write_text(source)
            command = [str(self.nekc), f"{stem}.nek", "-I", str(HERE), "--prefix", "check"]
            command += ["--emit", "shared", "-o", f"{stem}.so", *options]
            subprocess.run(command, cwd=self.folder, check=True)
            self.modules.add(stem)
        return f"-module ./{stem}.so"

    def run(self, program: str, ranks: int, *options: str) -> Results:
        """The numbers that a program prints, by name. Memory that it leaks is an error."""
        command = ["mpiexec", "-n", str(ranks), f"./{program}", "-malloc_dump"]
        command += ["-options_left", "0"]
        command += " ".join(options).split()
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False
        )
        self.messages = done.stderr
        if done.returncode != 0 or " bytes " in done.stdout:
            raise ProgramError(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
        lines = (line.split(":") for line in done.stdout.splitlines())
        return {name: float(value) for name, value in lines}
