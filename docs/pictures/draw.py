"""Runs the solvers of examples.md, and draws its pictures from the files that they write.

usage: /usr/bin/python3 draw.py NEKC_BUILD WORK_FOLDER [PICTURE...]

It needs python3-matplotlib and python3-meshio, and takes a few minutes.
"""

import sys
from collections.abc import Callable
from functools import partial
from io import BytesIO
from itertools import combinations
from pathlib import Path
from typing import Any

import meshio
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

PICTURES = Path(__file__).resolve().parent
sys.path.append(str(PICTURES.parents[1] / "examples"))

from runner import Runner  # noqa: E402

Array = NDArray[Any]
BLOCK_COLOURS = colormaps["Set2"]


def save(figure: Figure, name: str) -> None:
    """A palette keeps the file small."""
    png = BytesIO()
    figure.savefig(png, dpi=100, bbox_inches="tight")
    Image.open(png).convert("RGB").quantize(128).save(PICTURES / f"{name}.png", optimize=True)


def unshared_sides(cells: Array) -> Array:
    """The sides that belong to one simplex alone. Elements share no points."""
    corners = list(combinations(range(cells.shape[1]), cells.shape[1] - 1))
    sides = cells[:, corners].reshape(-1, len(corners) - 1)
    _, first, counts = np.unique(np.sort(sides), axis=0, return_index=True, return_counts=True)
    return np.asarray(sides[first[counts == 1]])


def read(runner: Runner, program: str, **options: object) -> meshio.Mesh:
    runner.build(program)
    runner.run(program, **options)
    return meshio.read(runner.folder / f"{program}.vtu")


def draw_plane(quantity: str, colours: str, runner: Runner, name: str, **options: object) -> None:
    grid = read(runner, name, **options)
    points, cells = grid.points[:, :2], grid.cells[0].data
    figure = Figure((4.6, 3.8))
    axes = figure.subplots(subplot_kw={"aspect": 1})
    values = grid.point_data[quantity].ravel()
    image = axes.tripcolor(*points.T, cells, values, shading="gouraud", cmap=colours)
    figure.colorbar(image, label=quantity)
    if grid.cell_data["element"][0].max() < 2000:
        edges = unshared_sides(cells)
        axes.add_collection(LineCollection(points[edges], colors="0.3", linewidths=0.25))
    axes.margins(0)
    save(figure, name)


def draw_solid(
    axes: Axes,
    grid: meshio.Mesh,
    colours: Array,
    keep: Array | slice,
    view: tuple[int, int],
) -> None:
    """Paints the surface of the kept elements from back to front. `colours` is by point."""
    turn, tilt = np.radians(view)
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    towards = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    points = grid.points @ np.array([right, np.cross(towards, right), towards]).T
    faces = unshared_sides(grid.cells[0].data[keep])
    faces = faces[np.argsort(points[faces, 2].mean(axis=1))]

    # An element's edges are where its faces meet at an angle.
    corners = points[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    edges = np.sort(faces[:, [[0, 1], [1, 2], [2, 0]]]).reshape(-1, 2)
    pairs = np.lexsort(edges.T).reshape(-1, 2)
    is_edge = np.zeros(len(edges), bool)
    is_edge[pairs] = np.abs(np.prod(normals[pairs // 3], axis=1).sum(axis=1, keepdims=True)) < 0.9

    shades = colours[faces, :3].mean(axis=1) * (0.75 + 0.25 * np.abs(normals[:, 2:]))
    outlines, fills, strokes = [], [], []
    for face, shade, sides, marked in zip(
        faces, shades, edges.reshape(-1, 3, 2), is_edge.reshape(-1, 3), strict=True
    ):
        outlines += [points[face, :2], *points[sides[marked], :2]]
        fills += [shade] * (1 + marked.sum())
        strokes += [shade] + [(0.2, 0.2, 0.2)] * marked.sum()
    axes.add_collection(PolyCollection(outlines, facecolors=fills, edgecolors=strokes, lw=0.5))
    axes.autoscale()
    axes.set_aspect(1)
    axes.set_axis_off()


def element_centres(grid: meshio.Mesh) -> Array:
    """By cell."""
    names = np.column_stack([grid.cell_data[key][0] for key in ("block", "element")])
    _, elements = np.unique(names, axis=0, return_inverse=True)
    centres = grid.points[grid.cells[0].data].mean(axis=1)
    sums = np.column_stack([np.bincount(elements, axis) for axis in centres.T])
    return (sums / np.bincount(elements)[:, None])[elements]


def signed_colours(values: Array) -> Array:
    return np.asarray(colormaps["coolwarm"](CenteredNorm()(values)))


def draw_pipe(runner: Runner, name: str) -> None:
    grid = read(runner, name)
    blocks = np.zeros(len(grid.points), int)
    blocks[grid.cells[0].data] = grid.cell_data["block"][0].reshape(-1, 1)
    figure = Figure((8, 3.8), layout="tight")
    left, right = figure.subplots(1, 2)
    draw_solid(right, grid, signed_colours(grid.point_data["u"].ravel()), slice(None), (-165, 40))
    # Pulling the tetrahedra away shows the pyramids.
    grid.points = grid.points + np.outer(blocks == 3, [-0.5, 1.5, 0])
    draw_solid(left, grid, BLOCK_COLOURS(blocks), slice(None), (-165, 40))
    for block, shape in enumerate(["hexahedra", "prisms", "pyramids", "tetrahedra"]):
        left.fill([], [], color=BLOCK_COLOURS(block), label=shape)
    left.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    save(figure, name)


def draw_cube(quantity: str, component: int, runner: Runner, name: str) -> None:
    grid = read(runner, name)
    centres = element_centres(grid)
    keep = (centres[:, 0] < 0.75) & (centres[:, 1] > 0.35)
    figure = Figure((4.2, 4.2))
    colours = signed_colours(grid.point_data[quantity][:, component])
    draw_solid(figure.subplots(), grid, colours, keep, (-60, 20))
    save(figure, name)


def draw_convergence(runner: Runner, name: str) -> None:
    degrees, errors = range(1, 8), []
    for degree in degrees:
        runner.build("pipe", f"-DP={degree}")
        errors.append(runner.run("pipe", cells=2)["L2 error"])
    figure = Figure((4.6, 3.2))
    axes = figure.subplots(subplot_kw={"xlabel": "degree", "ylabel": "L2 error"})
    axes.semilogy(degrees, errors, "o-")
    axes.grid(alpha=0.3)
    save(figure, name)


DRAWINGS: dict[str, Callable[[Runner, str], None]] = {
    "pipe": draw_pipe,
    "pipe-convergence": draw_convergence,
    "advection-diffusion": partial(draw_plane, "c", "viridis", cells=120, steps=160),
    "navier-stokes": partial(draw_plane, "vorticity", "coolwarm"),
    "wave": partial(draw_cube, "u", 0),
    "maxwell": partial(draw_cube, "E", 2),
    "euler": partial(draw_plane, "density", "viridis"),
    "interior-penalty": partial(draw_plane, "u", "coolwarm"),
}

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    solvers = Runner(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
    for picture in sys.argv[3:] or DRAWINGS:
        DRAWINGS[picture](solvers, picture)
