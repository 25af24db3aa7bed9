"""Interpolation between spaces, node sets, and second derivatives."""

import numpy as np
import pytest
from meshes import GEOMETRIES, SHAPES, VERTICES, box_mesh, cells_for, equispaced_nodes
from nek import ARGUMENT, DATA, Context, assert_close, assert_fails
from simulator import target

INTEGRATORS = DATA / "forms" / "integrators.nek"
# From the figures in Gmsh's manual, as lattice indices.
GMSH_NODES = {
    ("seg", 3): "0 3 1 2",
    ("tri", 3): "00 30 03 10 20 21 12 02 01 11",
    ("quad", 2): "00 20 22 02 10 21 12 01 11",
    ("tet", 2): "000 200 020 002 100 110 010 001 011 101",
}


def polynomial(x, degree):
    return (1 + x @ [0.3, -0.2, 0.4][: x.shape[1]]) ** degree


@pytest.mark.parametrize("shape", SHAPES)
def test_prolongation_keeps_a_polynomial(build, rng, shape):
    context = Context(build(INTEGRATORS, "--only", "prolong,restrict", SHAPE=shape, P=3))
    context.set_block(cells_for(rng, shape, "affine", 5))
    fine = context.apply("prolong", polynomial(context.nodes("Coarse"), 2))
    assert_close(fine, polynomial(context.nodes(), 2))
    assert_close(context.apply("restrict", fine), fine @ context.matrix("prolong"))


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_a_shared_dof_takes_the_mean(build, rng, device, precision):
    options = ["--only", "prolong,restrict", "--precision", precision, *target(device)]
    context = Context(build(INTEGRATORS, *options, SHAPE="quad", P=3), device)
    tolerance = 1e-12 if precision == "f64" else 1e-5
    context.set_block(cells_for(rng, "quad", "affine", 6))
    coarse = rng.uniform(-1, 1, 6 * 9)
    local = context.apply("prolong", coarse)

    # Each map replaces the last. The crowded ones repeat DoFs in an element, and miss some.
    maps = [box_mesh(rng, [3, 2], [3, 3])[1:], *((rng.integers(70, size=96), 70) for _ in range(2))]
    for indices, size in maps:
        context.set_map(indices, size)
        counts = np.maximum(np.bincount(indices.ravel(), minlength=size), 1)
        mean = np.bincount(indices.ravel(), local, size) / counts
        assert_close(context.apply("prolong", coarse), mean, tolerance)

    context.set_map(*box_mesh(rng, [3, 2], [2, 2])[1:], "Coarse")
    fine = rng.uniform(-1, 1, 70)
    assert_close(context.apply("restrict", fine), fine @ context.matrix("prolong"), tolerance)

    # Another number of elements unsets the maps.
    context.set_block(cells_for(rng, "quad", "affine", 2))
    assert_close(context.apply("prolong", coarse[:18]), local[:32], tolerance)


def test_the_mean_is_over_the_operators_blocks(build, rng):
    text = """
    space V = lagrange(1)
    block left { shape = seg  geometry = affine }
    block right { shape = seg  geometry = affine }
    field k : element
    operator smooth = interpolate(k, V)
    operator part on right = interpolate(k, V)
    """
    context = Context(build(text))
    context.set_block([[[0], [1]]], "left").set_block([[[1], [2]]], "right")
    context.set_field("k", [1, 4])
    context.set_map([0, 1], 4, block="left")
    for indices, expected in [([1, 2], [1, 2.5, 4, 0]), ([2, 3], [1, 1, 4, 4])]:
        context.set_map(indices, 4, block="right")
        assert_close(context.apply("smooth"), expected)
        assert_close(context.apply("part"), 4 * np.isin(range(4), indices))
    assert_fails(ARGUMENT, "no field `share`; it has `k`$", context.set_field, "share", [1] * 4)


def reordered(shape, space, geometry="affine"):
    return f"""
    space V = {space}
    block cells {{ shape = {shape}  geometry = {geometry} }}
    trial u : V
    test v : V
    operator a = (dot(grad(u), grad(v)) + x[0] * grad(u)[0] * v) * dx(gauss(5))
    """


@pytest.mark.parametrize(("shape", "degree"), GMSH_NODES)
def test_gmsh_nodes_are_equispaced_ones_in_another_order(build, rng, shape, degree):
    nodes = np.rint(degree * equispaced_nodes(shape, degree)).astype(int)
    names = ["".join(map(str, node)) for node in nodes]
    order = [names.index(name) for name in GMSH_NODES[shape, degree].split()]
    cell = nodes / degree + rng.uniform(-0.01, 0.01, nodes.shape)

    def matrix(node_set, coordinates):
        space = f"lagrange({degree}, nodes = {node_set})"
        context = Context(build(reordered(shape, space, space))).set_block([coordinates])
        assert_close(context.nodes(), coordinates)
        return context.matrix("a")

    assert_close(matrix("gmsh", cell[order]), matrix("equispaced", cell)[np.ix_(order, order)])


@pytest.mark.parametrize("shape", ["quad", "tri", "prism", "pyr"])
def test_nodes_from_a_file(build, rng, tmp_path, shape):
    """Shuffled, and moved towards the inside. The space is the same, and so is a(u, u)."""
    nodes = rng.permutation(equispaced_nodes(shape, 2))
    nodes = 0.02 + 0.85 * nodes + rng.uniform(0, 0.02, nodes.shape)
    np.savetxt(tmp_path / "nodes.txt", 2 * nodes - 1)
    (tmp_path / "form.nek").write_text(reordered(shape, 'lagrange(2, nodes = "nodes.txt")'))
    listed = Context(build(tmp_path / "form.nek")).set_block([VERTICES[shape]])
    assert_close(listed.nodes(), nodes)

    def energy(context):
        u = polynomial(context.nodes(), 2)
        return u @ context.apply("a", u)

    usual = Context(build(reordered(shape, "lagrange(2)"))).set_block([VERTICES[shape]])
    assert_close(energy(listed), energy(usual))


@pytest.mark.parametrize("shape", SHAPES)
def test_second_derivatives(build, rng, shape):
    """On a quadratic element, a space of degree 4 holds the quadratics in x."""
    geometry, degree = ("affine", 3) if shape == "pyr" else ("curved", 2)
    text = f"""
    space V = lagrange({3 if shape == "pyr" else 4})
    block cells {{ shape = {shape}  geometry = {GEOMETRIES[geometry][0]}  quadrature = gauss(2) }}
    trial u : V
    operator hessian = interpolate(grad(grad(u)), points)
    operator tested = adjoint(hessian)
    """
    context = Context(build(text)).set_block(cells_for(rng, shape, geometry, 3))
    slope = np.array([0.3, -0.2, 0.4][: context.dim])
    scale = degree * (degree - 1) * polynomial(context.nodes("points"), degree - 2)
    hessian = context.apply("hessian", polynomial(context.nodes(), degree))
    assert_close(hessian, np.outer(np.outer(slope, slope), scale), 1e-9)

    u = rng.uniform(-1, 1, context.space_size())
    assert_close(u @ context.apply("tested", hessian), hessian @ context.apply("hessian", u), 1e-10)
