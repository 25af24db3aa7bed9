"""Elements and layouts for the tests."""

import numpy as np

# In lattice order, on the unit cell.
VERTICES = {
    shape: np.array([[float(digit) for digit in vertex] for vertex in vertices.split()])
    for shape, vertices in {
        "seg": "0 1",
        "quad": "00 10 01 11",
        "tri": "00 10 01",
        "hex": "000 100 010 110 001 101 011 111",
        "tet": "000 100 010 001",
        "prism": "000 100 010 110 001 011",
        "pyr": "000 100 010 110 001",
    }.items()
}
VOLUMES = {"seg": 1, "quad": 1, "tri": 1 / 2, "hex": 1, "tet": 1 / 6, "prism": 1 / 2, "pyr": 1 / 3}
SHAPES = list(VERTICES)
# The sets of coordinates whose sum is at most 1 on the unit cell.
SIMPLICES = {"tri": [[0, 1]], "tet": [[0, 1, 2]], "prism": [[0, 2]], "pyr": [[0, 2], [1, 2]]}
# By the name that the tests use: a block's geometry, and what makes `skewed_cells` suit it.
GEOMETRIES = {
    "affine": ("affine", {}),
    "warped": ("lagrange(1)", {"warp": 0.08}),
    "curved": ("lagrange(2, nodes = equispaced)", {"warp": 0.015, "degree": 2}),
}


def rotations(rng, count, dim):
    """Random orthogonal matrices; every other one mirrors."""
    matrices = np.linalg.qr(rng.normal(size=(count, dim, dim)))[0]
    wanted = (-1.0) ** np.arange(count)
    matrices[:, 0] *= (wanted * np.sign(np.linalg.det(matrices)))[:, None]
    return matrices


def equispaced_nodes(shape, degree):
    """On the unit cell, in lattice order."""
    nodes = lattice([degree + 1] * VERTICES[shape].shape[1])
    for directions in SIMPLICES.get(shape, []):
        nodes = nodes[nodes[:, directions].sum(axis=1) <= degree]
    return nodes / degree


def skewed_cells(rng, shape, count, warp=0.0, degree=1):
    """Differently sheared, turned and mirrored cells, which are affine unless warped."""
    nodes = equispaced_nodes(shape, degree)
    dim = nodes.shape[1]
    shears = np.eye(dim) + rng.uniform(-0.25, 0.25, (count, dim, dim))
    cells = nodes + rng.uniform(-warp, warp, (count, *nodes.shape))
    return cells @ shears @ rotations(rng, count, dim) + rng.uniform(-2, 2, (count, 1, dim))


def cells_for(rng, shape, geometry, count):
    return skewed_cells(rng, shape, count, **GEOMETRIES[geometry][1])


def lattice(counts):
    """All index tuples below `counts`, the first index fastest."""
    return np.array(list(np.ndindex(*counts[::-1])))[:, ::-1]


def box_mesh(rng, cells, degrees):
    """Warped quads or hexes: their vertices, a shuffled continuous map, and its size."""
    cells, degrees = np.array(cells), np.array(degrees)
    origins = lattice(cells)[:, None]

    def numbers(steps):
        points = origins * steps + lattice(steps + 1)
        return np.ravel_multi_index(points.T, cells * steps + 1, order="F").T

    vertices = lattice(cells + 1) + rng.uniform(-0.15, 0.15, (np.prod(cells + 1), len(cells)))
    n_dofs = int(np.prod(cells * degrees + 1))
    return vertices[numbers(np.ones_like(cells))], rng.permutation(n_dofs)[numbers(degrees)], n_dofs


def layout(width):
    return "elementwise" if width == 1 else f"interleaved({width})"


def interleave(values, width, padding):
    """[component][element][dof] to [component][element / W][dof][element % W], flat."""
    components, count, dofs = np.shape(values)
    padded = np.pad(values, [(0, 0), (0, -count % width), (0, 0)], constant_values=padding)
    return padded.reshape(components, -1, width, dofs).transpose(0, 1, 3, 2).ravel()
