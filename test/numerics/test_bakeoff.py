"""Mass and Poisson on warped meshes, through a map, against dense matrices from NumPy."""

import functools

import numpy as np
import pytest
from meshes import box_mesh
from nek import DATA, Context, assert_close
from numpy.polynomial import legendre

BAKEOFF = DATA / "forms" / "bakeoff.nek"


def gll(count):
    last = legendre.Legendre.basis(count - 1)
    points = np.concatenate([[-1], last.deriv().roots(), [1]])
    return points, 2 / (count * (count - 1) * last(points) ** 2)


RULES = {"gauss": legendre.leggauss, "gll": gll}


def tensor_product(factors):
    """The first direction is fastest."""
    return functools.reduce(np.kron, factors[::-1])


def tabulate(degrees, points):
    """The Lagrange basis at GLL nodes: [point][dof], and gradients [direction][point][dof]."""
    values, slopes = [], []
    for degree, z in zip(degrees, points, strict=True):
        basis = np.linalg.inv(legendre.legvander(gll(degree + 1)[0], degree))
        values.append(legendre.legval(z, basis).T)
        slopes.append(legendre.legval(z, legendre.legder(basis)).T)
    gradients = [[*values[:d], slopes[d], *values[d + 1 :]] for d in range(len(degrees))]
    return tensor_product(values), np.array([tensor_product(g) for g in gradients])


def dense_operators(cells, degrees, rule, counts, u):
    """Both operators on u, all [element][dof]."""
    points, weights = zip(*map(RULES[rule], counts), strict=True)
    values, gradients = tabulate(degrees, points)
    jacobian = np.einsum("eni,jqn->eqij", cells, tabulate([1] * len(degrees), points)[1])
    measure = tensor_product(weights) * np.abs(np.linalg.det(jacobian))
    physical = np.einsum("eqji,jqm->eqim", np.linalg.inv(jacobian), gradients)
    flux = np.einsum("eq,eqim,em->eqi", measure, physical, u)
    return {
        "mass": (measure * (u @ values.T)) @ values,
        "poisson": np.einsum("eqi,eqim->em", flux, physical),
    }


def check_mesh(module, rng, degrees, rule, counts):
    cells, indices, n_dofs = box_mesh(rng, [5, 3, 3][: len(degrees)], degrees)
    context = Context(module).set_block(cells)
    context.set_map(indices, n_dofs)
    x, start = rng.uniform(-1, 1, (2, n_dofs))
    for name, local in dense_operators(cells, degrees, rule, counts, x[indices]).items():
        expected = np.bincount(indices.ravel(), local.ravel())
        assert_close(context.apply(name, x), expected, what=name)
        assert_close(context.apply(name, x, start), start + expected, what=name)


@pytest.mark.parametrize(("rule", "extra"), [("gauss", 2), ("gll", 1)], ids=["BP3", "BP5"])
@pytest.mark.parametrize(
    ("shape", "degree", "level"),
    [
        ("hex", 1, "-O3"),
        ("hex", 4, "-O3"),
        ("hex", 7, "-O3"),
        ("hex", 3, "-O0"),
        ("quad", 15, "-O3"),
    ],
)
def test_bakeoff(build, rng, shape, degree, level, rule, extra):
    dim = 3 if shape == "hex" else 2
    module = build(BAKEOFF, level, SHAPE=shape, P=degree, RULE=f"{rule}(P + {extra})")
    check_mesh(module, rng, [degree] * dim, rule, [degree + extra] * dim)


@pytest.mark.parametrize(("rule", "counts"), [("gauss", (5, 3, 4)), ("gll", (3, 6, 4))])
def test_unequal_degrees_and_counts(build, rng, rule, counts):
    """These rules are too small in some direction, and must give their own inexact result."""
    source = BAKEOFF.read_text().replace("lagrange(P)", "lagrange(2, 4, 3)")
    check_mesh(build(source, RULE=f"{rule}{counts}"), rng, [2, 4, 3], rule, counts)
