"""Conforming meshes of mixed shapes, with elements turned, mirrored and numbered at random."""

import functools
import itertools

import numpy as np
from meshes import VERTICES, equispaced_nodes, lattice

MIXED = {1: ("seg",), 2: ("quad", "tri"), 3: ("hex", "prism", "pyr", "tet")}


def affine_images(shape, vertices, points):
    """Points of the unit cell, in the affine cells with these vertices, [element][vertex][dim]."""

    def lift(values):
        return np.hstack([values, np.ones((len(values), 1))])

    return lift(points) @ np.linalg.pinv(lift(VERTICES[shape])) @ vertices


@functools.cache
def symmetries(shape):
    """The orders of a cell's vertices that give the same cell, mirrors included."""
    corners = VERTICES[shape]
    places = {tuple(corner): i for i, corner in enumerate(corners)}
    found = []
    for origin, *ends in itertools.permutations(corners, corners.shape[1] + 1):
        order = [places.get(tuple(point)) for point in origin + corners @ (ends - origin)]
        if set(order) == set(places.values()):
            found.append(order)
    return np.array(found)


def halves(square, diagonal):
    """The triangles of a square whose vertices are in lattice order."""
    return square[[[0, 1, 3], [0, 2, 3]] if diagonal else [[0, 1, 2], [3, 1, 2]]]


def split_boxes(rng, shapes, counts, identify):
    """Yields (shape, vertices) for the cells that fill each unit box."""
    dim, is_mixed = len(counts), len(shapes) > 1
    unit = lattice([2] * dim).astype(float)

    @functools.cache
    def coin(*_):
        return rng.integers(2)

    def key(point):
        return tuple(identify(np.array([point]))[0])

    # The boxes of one column along z are all cut into triangles at their ends, or none is.
    def has_cut_ends(box):
        return box[:2].sum() % 2 if is_mixed else shapes[0] in ("tri", "prism", "tet")

    # A star has a pyramid or two tetrahedra from each of its sides to its centre.
    def is_star(box):
        return dim == 3 and (
            (box[0] + box[2]) % 2 == 0 if is_mixed else shapes[0] in ("pyr", "tet")
        )

    for box in lattice(counts):
        corners, diagonal = box + unit, coin("column", *box[:2])
        if is_star(box):
            for axis, side in itertools.product(range(3), range(2)):
                square = corners[unit[:, axis] == side]
                toss = coin(key(square.mean(axis=0)))
                # In a mixed mesh, stars meet other stars along y.
                is_cut = has_cut_ends(box) if axis == 2 or not is_mixed else axis == 1 and toss
                for base in halves(square, diagonal if axis == 2 else toss) if is_cut else [square]:
                    yield "tet" if is_cut else "pyr", np.vstack([base, box + 0.5])
        elif not has_cut_ends(box):
            yield MIXED[dim][0], corners
        elif dim == 2:
            yield from (("tri", half) for half in halves(corners, diagonal))
        else:
            for a, b, c in halves(np.arange(4), diagonal):
                yield "prism", corners[[a, b, a + 4, b + 4, c, c + 4]]


class Mesh:
    """A grid of unit boxes, cut into one shape or into all those of `MIXED`.

    The block of a shape is named in the plural, as `tets`. By shape, the mesh has:
      grid         [element][vertex][dim], before the grid is bent and sheared
      numbers      [element][vertex], in lattice order
      coordinates  [element][node][dim], of `lagrange(degree, nodes = equispaced)`

    `periodic` lists axes. `identify` may instead map points of the grid to one of their copies.
    With `bend = 0` the elements are affine.
    """

    def __init__(
        self, rng, shapes, counts, *, degree=1, bend=0.0, shear=0.2, periodic=(), identify=None
    ):
        self.shapes, self.counts, self.dim = shapes, np.array(counts), len(counts)
        self.degree, self.bend, self.periodic = degree, bend, list(periodic)
        self.identify = identify or self.wrap
        self.shear = np.eye(self.dim) + shear * np.tri(self.dim, k=-1)
        self.labels = rng.choice(2**62, np.prod(2 * self.counts + 1), replace=False)
        cells = list(split_boxes(rng, shapes, counts, self.identify))
        self.grid, self.numbers, self.coordinates = {}, {}, {}
        for shape in shapes:
            turned = [v[rng.choice(symmetries(shape))] for name, v in cells if name == shape]
            grid = rng.permutation(np.reshape(turned, (-1, *VERTICES[shape].shape)))
            self.grid[shape], self.numbers[shape] = grid, self.number(grid)
            nodes = affine_images(shape, grid, equispaced_nodes(shape, degree))
            self.coordinates[shape] = self.place(nodes)

    def wrap(self, points):
        points = np.array(points)
        points[..., self.periodic] %= self.counts[self.periodic]
        return points

    def number(self, points):
        """Of vertices of the grid."""
        steps = np.rint(2 * self.identify(points)).astype(int)
        return self.labels[np.ravel_multi_index(np.moveaxis(steps, -1, 0), 2 * self.counts + 1)]

    def place(self, points):
        """From the grid to a bent and sheared unit box. The bend has the grid's periods."""
        points = points / self.counts
        return (points + self.bend * np.sin(2 * np.pi * np.roll(points, 1, -1) + 1)) @ self.shear

    def blocks(self, keys=""):
        """The declarations for a .nek file."""
        is_affine = self.degree == 1 and not self.bend
        geometry = "affine" if is_affine else f"lagrange({self.degree}, nodes = equispaced)"
        return "".join(
            f"block {shape}s {{ shape = {shape}  geometry = {geometry}  {keys} }}\n"
            for shape in self.shapes
        )

    def set(self, context):
        for shape in self.shapes:
            context.set_block(self.coordinates[shape], f"{shape}s")
            context.set_vertices(self.numbers[shape], f"{shape}s")
        return context

    def side(self, axis, value):
        """The faces in a plane of the grid, as nek_set_tag takes them."""
        rows = []
        for shape in self.shapes:
            for grid, numbers in zip(self.grid[shape], self.numbers[shape], strict=True):
                if len(face := numbers[grid[:, axis] == value]) >= self.dim:
                    rows.append([*face, -1, -1, -1][:4])
        return np.array(rows)

    def grid_nodes(self, context, degree):
        """Where `lagrange(degree, nodes = equispaced)` has its DoFs, as elements are now turned."""
        points = []
        for shape in self.shapes:
            own = equispaced_nodes(shape, self.degree)
            nodes = affine_images(shape, self.grid[shape], own)
            order = context.node_order(nodes.shape[:2], f"{shape}s")
            nodes = np.take_along_axis(nodes, order[..., None], axis=1)
            vertices = nodes[:, np.all(own % 1 == 0, axis=1)]
            points.append(affine_images(shape, vertices, equispaced_nodes(shape, degree)))
        return np.vstack([p.reshape(-1, self.dim) for p in points]).round(9) + 0.0

    def classes(self, points):
        """A number for each point of the grid, equal for those that are the same point."""
        return np.unique(self.identify(points).round(6), axis=0, return_inverse=True)[1].ravel()
