"""A system on two blocks, with maps, signs and orderings that numpy applies as well as libnek."""

import numpy as np
from meshes import interleave, skewed_cells
from nek import Context, assert_close
from simulator import target

SOURCE = """
space V = lagrange(2)
space K = lagrange(1)
block tris { shape = tri  geometry = affine  quadrature = gauss(2)  layout = interleaved(2) }
block quads { shape = quad  geometry = lagrange(1)  quadrature = gauss(2) }
trial u : V[2]
trial p : K
test v : V[2]
test q : K
field w : V[2]
operator a = ((w[0] * u[0] + w[1] * u[1]) * v[0] + (u[1] + grad(u[0])[1] + p) * v[1]
              + (u[0] + 2 * p) * q) * dx
operator d = diagonal(a)
operator m = matrix(a)
operator b on quads = grad(p)[0] * (v[0] + 3 * v[1]) * dx
operator mb = matrix(b)
operator restrict = interpolate(u, K)
operator number = p * p * dx
operator affine = (p + 1) * q * dx
"""
# By block: its shape, and the local DoFs of each space.
BLOCKS = {"tris": ("tri", {"V": 6, "K": 3}), "quads": ("quad", {"V": 9, "K": 4})}
# Functions, as their space and components.
U, P = ("V", 2), ("K", 1)
PORTS = {"a": ([U, P], [U, P]), "b": ([P], [U])}
TARGETS = [
    ("cpu", ""),
    ("cpu", "--precision f32 --cut recompute"),
    ("cuda", "--gpu-schedule element"),
    ("cuda", "--gpu-schedule line --precision f32"),
]


class Mixed:
    """`context` gets the maps. `local` has none, and so applies each element on its own."""

    def __init__(self, build, rng, device="cpu", options="", count=5):
        module = build(SOURCE, *target(device), *options.split())
        self.rng, self.count = rng, count
        self.context, self.local = Context(module, device), Context(module, device)
        for block, (shape, _) in BLOCKS.items():
            cells = skewed_cells(rng, shape, count, warp=0.05)
            self.context.set_block(cells, block)
            self.local.set_block(cells, block)
        self.tolerance = {8: 1e-12, 4: 2e-5}[self.context.real.itemsize]
        # By space, in the layout of `local`.
        self.dofs = {space: np.arange(self.local.space_size(space)) for space in "VK"}
        self.signs = {space: np.ones(len(dofs)) for space, dofs in self.dofs.items()}
        self.interlaced = False
        self.draw_field()

    def set_map(self, space, n_dofs, signs=(1,), draw=None):
        """By default at random, so that DoFs repeat in an element and others go unnamed."""
        dofs, factors = [], []
        for block, (_, local) in BLOCKS.items():
            shape = (self.count, local[space])
            indices = draw(shape) if draw else self.rng.integers(n_dofs, size=shape)
            chosen = self.rng.choice(signs, shape).astype(np.int8)
            self.context.set_map(indices, n_dofs, space, block)
            self.context.call("set_signs", block, space, chosen, chosen.size)
            width = 2 if block == "tris" else 1
            dofs.append(interleave([indices], width, 0))
            factors.append(interleave([chosen], width, 0))
        self.dofs[space], self.signs[space] = np.concatenate(dofs), np.concatenate(factors)
        self.draw_field()

    def interlace(self):
        self.interlaced = True
        for space in "VK":
            self.context.call("set_ordering", space, 1)
        self.draw_field()

    def draw_field(self):
        values = self.draw(2 * self.context.space_size("V"))
        self.context.set_field("w", values)
        self.local.set_field("w", self.gather([U], values))

    def draw(self, size):
        return self.rng.uniform(-1, 1, size)

    def restriction(self, functions):
        """Each local value's entry in a vector of these functions, its sign, and the length."""
        entries, signs, size = [], [], 0
        for space, components in functions:
            n_dofs, dofs = self.context.space_size(space), self.dofs[space]
            for c in range(components):
                places = dofs * components + c if self.interlaced else c * n_dofs + dofs
                entries.append(size + places)
                signs.append(self.signs[space])
            size += components * n_dofs
        return np.concatenate(entries), np.concatenate(signs), size

    def gather(self, functions, x):
        entries, signs, _ = self.restriction(functions)
        return signs * x[entries]

    def scatter(self, functions, values):
        entries, signs, size = self.restriction(functions)
        return np.bincount(entries, signs * values, size)

    def apply(self, name, x):
        inputs, outputs = PORTS[name]
        return self.scatter(outputs, self.local.apply(name, self.gather(inputs, x)))

    def matrix(self, name):
        units = np.eye(self.context.sizes(name)[0])
        return np.transpose([self.apply(name, unit) for unit in units])

    def check(self, name, x, expected):
        assert_close(self.context.apply(name, x), expected, self.tolerance, name)
        start = self.draw(np.size(expected))
        assert_close(self.context.apply(name, x, start), start + expected, self.tolerance, name)

    def check_sparse(self, name, expected):
        shape, starts, columns = self.context.pattern(name)
        assert shape == expected.shape
        rows = np.repeat(np.arange(shape[0]), np.diff(starts))
        assert np.all(np.diff(rows * shape[1] + columns) > 0)
        dense = np.zeros(shape)
        dense[rows, columns] = self.context.assemble(name)
        assert_close(dense, expected, self.tolerance, name)


def constrained(matrix, entries):
    matrix = matrix.copy()
    matrix[entries, :] = matrix[:, entries] = 0
    matrix[entries, entries] = 1
    return matrix
