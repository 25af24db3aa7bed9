"""The tables and metric terms that a caller of hand-written IR supplies.

They follow the formulas of docs/conventions.md, and share nothing with nekc's element library.
"""

import json
from math import comb

import numpy as np
from meshes import lattice
from nek import DATA

# The pairs (inner, outer) of directions where the cell narrows in `inner` along `outer`.
COLLAPSES = {
    "tri": [(0, 1)],
    "tet": [(0, 1), (0, 2), (1, 2)],
    "prism": [(0, 2)],
    "pyr": [(0, 2), (1, 2)],
}


def low(z):
    return (1 - z) / 2


def high(z):
    return (1 + z) / 2


def jacobi(n, a, b, z):
    return sum(
        comb(n + a, n - k) * comb(n + b, k) * (-low(z)) ** k * high(z) ** (n - k)
        for k in range(n + 1)
    )


def modified(power, n, z):
    """B_power,n, of which A_n is the first row."""
    if power == 0:
        return [low(z), high(z)][n] if n < 2 else low(z) * high(z) * jacobi(n - 2, 1, 1, z)
    return low(z) ** power * (high(z) * jacobi(n - 1, 2 * power - 1, 1, z) if n else 1)


def lobatto(count):
    """Gauss-Lobatto-Legendre points and weights."""
    legendre = np.polynomial.Legendre.basis(count - 1)
    points = np.r_[-1, legendre.deriv().roots(), 1]
    return points, 2 / (count * (count - 1) * legendre(points) ** 2)


def collocation_derivative(points):
    gaps = points[:, None] - points + np.eye(len(points))
    matrix = gaps.prod(1)[:, None] / gaps.prod(1) / gaps
    return matrix - np.diag(matrix.sum(1))


def load(name):
    case = json.loads((DATA / "nektar" / f"{name}.json").read_text())
    return {
        key: np.array(value) if isinstance(value, list) else value for key, value in case.items()
    }


class Expansion:
    """The element of one of Nektar++'s cases. Each list has an entry per direction."""

    def __init__(self, case):
        self.shape, self.basis = case["shape"], case["basis"].removeprefix("gll_")
        self.degrees = case["order"]
        self.dim = len(self.degrees)
        self.inner = [
            [i for i, outer in COLLAPSES.get(self.shape, []) if outer == d] for d in range(self.dim)
        ]
        rules = list(zip(case["quadrature"], self.inner, strict=True))
        self.points = [np.array(rule["points"]) for rule, _ in rules]
        self.weights = [np.array(rule["weights"]) / 2 ** len(inner) for rule, inner in rules]
        self.dmats = [collocation_derivative(points) for points in self.points]
        self.bases = [
            np.transpose([self.factor(d, *column) for column in self.columns(d)])
            for d in range(self.dim)
        ]
        self.set_geometry(case)

    def columns(self, direction):
        """The indices that a factor depends on, its own last."""
        used = sum if self.shape == "tet" else max
        indices = np.ndindex(*(self.degrees[[*self.inner[direction], direction]] + 1))
        if self.shape == "tet" and direction == 2:
            indices = (index for index in indices if sum(index[:2]) <= self.degrees[1])
        return [i for i in indices if used([0, *i[:-1]]) + i[-1] <= self.degrees[direction]]

    def factor(self, direction, *indices):
        *inner, n = indices
        z, power = self.points[direction], sum(inner)
        if self.basis == "lagrange":
            nodes, _ = lobatto(self.degrees[direction] + 1)
            return np.prod([(z - x) / (nodes[n] - x) for x in np.delete(nodes, n)], axis=0)
        if self.basis == "orthogonal":
            a = 2 * power + len(inner)
            return np.sqrt(n + (a + 1) / 2) * low(z) ** power * jacobi(n, a, 0, z)
        if self.shape != "pyr" or not inner:
            return modified(power, n, z)
        if min(inner) < 2:
            return modified(max(inner), n, z)
        return low(z) ** (power - 2) * (high(z) * jacobi(n - 1, 2 * power - 3, 1, z) if n else 1)

    def differentiate(self, values):
        """[...][point] to [...][direction][point]."""
        counts = [len(points) for points in self.points]
        grid = values.reshape(*values.shape[:-1], *counts[::-1])
        derivatives = [
            np.apply_along_axis(dmat.dot, -1 - d, grid).reshape(values.shape)
            for d, dmat in enumerate(self.dmats)
        ]
        return np.stack(derivatives, axis=-2)

    def set_geometry(self, case):
        """`jac` is det(dx/dxi) by point, and `factors[i][j]` is deta_j/dx_i by point."""
        indices = lattice([len(points) for points in self.points]).T
        eta = np.array([points[i] for points, i in zip(self.points, indices, strict=True)])
        narrowing = np.ones_like(eta)
        for inner, outer in COLLAPSES.get(self.shape, []):
            narrowing[inner] *= low(eta[outer])
        xi = (1 + eta) * narrowing - 1

        # The nodes' lattice indices are the exponents of monomials that span the map.
        nodes = case["geometry_reference_nodes"]
        exponents = np.rint(high(nodes) * case["geometry_degree"])
        at_nodes, at_points = (np.prod(x[:, None] ** exponents, axis=2) for x in (nodes, xi.T))
        x = at_points @ np.linalg.solve(at_nodes, case["geometry_nodes"])
        jacobian = self.differentiate(x.T).transpose(2, 0, 1)
        self.jac = np.linalg.det(jacobian) / narrowing.prod(0)
        self.factors = np.linalg.inv(jacobian).transpose(2, 1, 0)
