"""Unstructured meshes from Gmsh, in the form that `nekc bench --mesh` reads."""

import json
from pathlib import Path

import gmsh  # type: ignore[import-not-found,import-untyped,unused-ignore]
from cases import OUTPUT, Case

# Of each shape: its dimension, Gmsh's number, and Gmsh's vertex at each place of the lattice.
SHAPES = {
    "tri": (2, 2, (0, 1, 2)),
    "quad": (2, 3, (0, 1, 3, 2)),
    "tet": (3, 4, (0, 1, 2, 3)),
    "hex": (3, 5, (0, 1, 3, 2, 4, 5, 7, 6)),
}
# For the same count of DoFs: Gmsh's cells across the box, over the boxes of a grid.
FINENESS = {"tri": 0.93, "quad": 0.38, "tet": 1.08, "hex": 0.37}


def generate(shape: str, across: int) -> dict[str, object]:
    """The unit cube. Tensor cells are simplices cut at their centres."""
    dim, element_type, order = SHAPES[shape]
    gmsh.initialize(readConfigFiles=False)
    try:
        gmsh.option.setNumber("General.Terminal", 0)
        if dim == 2:
            gmsh.model.occ.addRectangle(0, 0, 0, 1, 1)
        else:
            gmsh.model.occ.addBox(0, 0, 0, 1, 1, 1)
        gmsh.model.occ.synchronize()
        gmsh.option.setNumber("Mesh.MeshSizeMin", 1 / across)
        gmsh.option.setNumber("Mesh.MeshSizeMax", 1 / across)
        gmsh.option.setNumber("Mesh.SubdivisionAlgorithm", {"quad": 1, "hex": 2}.get(shape, 0))
        gmsh.model.mesh.generate(dim)
        tags, coordinates, _ = gmsh.model.mesh.getNodes()
        nodes = gmsh.model.mesh.getElementsByType(element_type)[1]
    finally:
        gmsh.finalize()
    index = {int(tag): number for number, tag in enumerate(tags)}
    starts = range(0, len(nodes), len(order))
    return {
        "points": [float(x) for i, x in enumerate(coordinates) if i % 3 < dim],
        "cells": {shape: [index[int(nodes[start + i])] for start in starts for i in order]},
    }


def mesh_file(case: Case) -> Path:
    """A mesh of about the case's size, which is kept for later runs."""
    boxes = case.size ** (1 / SHAPES[case.shape][0]) / case.degree
    across = max(1, round(FINENESS[case.shape] * boxes))
    path = OUTPUT / "meshes" / f"{case.shape}-{across}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(generate(case.shape, across)))
        partial.replace(path)
    return path
