"""Derivatives where abs, sign, min, max, roots and powers have none, and where values saturate."""

import numpy as np
import pytest
from meshes import VERTICES, skewed_cells
from nek import Context, assert_close, nekc
from simulator import target

HEAD = """
space V = lagrange(1)
block cells { shape = tri  geometry = affine  quadrature = gauss(2) }
trial u : V
test v : V
field z : V
field w : V
field k : element
param p = 2
param three = 3
param none = 0
let g = grad(w)
operator mass = matrix(u * v * dx)
operator stiffness = matrix(dot(grad(u), grad(v)) * dx)
"""

# At w = 0, with k = 2: an energy's slope in w, and its second derivatives in w and in g.
AT_ZERO = {
    "abs(w)": (0, 0, 0),
    "norm(g)": (0, 0, 0),
    "sqrt(w)": (0, 0, 0),
    "max(w, 0)": (0.5, 0, 0),
    "max(0, w) + min(w, 0)": (1, 0, 0),
    "max(abs(w), w) - abs(w) + w": (1, 0, 0),
    "sign(w) * abs(w)": (1, 0, 0),
    "sign(w) * sqrt(w^2) * w": (0, 2, 0),
    "sign(none * w) * w": (0, 0, 0),
    "max(w, 0)^2 + min(w, 0)^2": (0, 2, 0),
    "max(w, 0)^p + max(-w, 0)^p": (0, 2, 0),
    "max(w^2, 0)": (0, 2, 0),
    "abs(w)^p": (0, 2, 0),
    "abs(w) * abs(3 * w)": (0, 6, 0),
    "cos(abs(w))": (0, -1, 0),
    "(3 * sqrt(w))^2": (9, 0, 0),
    "cbrt(w)^3 + cbrt(w^6)": (1, 2, 0),
    "sqrt(w^4)": (0, 2, 0),
    "norm(g)^p / 2": (0, 0, 1),
    "norm(g)^three + norm(g)^2.01": (0, 0, 0),
    "(norm(g)^three)^(2 / three) + (abs(w)^three)^(2 / three)": (0, 2, 2),
    "norm(grad(max(w, 0)))^p + norm(grad(min(w, 0)))^p": (0, 0, 2),
    "(2 * norm(g))^2 / 8": (0, 0, 1),
    "(norm(g) / (1e-30 * p))^2 * 1e-60": (0, 0, 0.5),
    "norm(k * g)^p": (0, 0, 8),
    "norm(g) * norm(3 * g)": (0, 0, 6),
    "sqrt(dot(g, g)^2) + norm(outer(g, g))": (0, 0, 4),
    "sqrt(none + dot(g, k * g))^p": (0, 0, 4),
    "sqrt(max(dot(g, g), 0))^p": (0, 0, 2),
    "cosh(norm(g))": (0, 0, 1),
    "exp(norm(g)) + exp(-norm(g))": (0, 0, 2),
    "norm(g) - log(1 + norm(g))": (0, 0, 1),
    "(1 + norm(g)^p)^1.5": (0, 0, 3),
    "exp(w) * (1 + norm(g))^(three - 2) * norm(g)^p": (0, 0, 2),
    "(abs(w) + norm(g))^p + (abs(w) - norm(g))^p": (0, 4, 4),
    "select(norm(g) < 1, norm(g)^p / 2, norm(g) - 0.5)": (0, 0, 1),
}
# The same where w = z = 1 and g = 0.
AT_ONE = {
    "abs(w - z)^p": (0, 2, 0),
    "norm([w - 1, 3 * (w - z)])^p": (0, 20, 0),
    "norm([w - z, w - z]) * norm([3 * (w - z), 0])": (0, 6 * 2**0.5, 0),
    "max(w, z) + min(z, w)": (1, 0, 0),
    "norm(g)^p * w": (0, 0, 2),
    "sqrt((1 + w^2) * dot(g, g))^p": (0, 0, 4),
    "sqrt(dot(g - grad(z), p * (g - grad(z))))^p": (0, 0, 4),
    "sqrt(1.5 * (w - 1) * (w - 1))^p + sqrt((w - 1)^4)": (0, 5, 0),
    "cbrt(w - 1)^3": (1, 0, 0),
}


def derivatives(energies):
    return "\n".join(
        f"operator slope{i} = derivative(({energy}) * dx, w, v)\n"
        f"operator curvature{i} = matrix(derivative(slope{i}, w, u))"
        for i, energy in enumerate(energies)
    )


def check_derivatives(context, cases):
    mass, stiffness = context.apply("mass"), context.apply("stiffness")
    for i, (energy, (slope, by_value, by_gradient)) in enumerate(cases.items()):
        expected = {
            f"slope{i}": slope * mass.reshape(3, 3).sum(axis=1),
            f"curvature{i}": by_value * mass + by_gradient * stiffness,
        }
        for name, values in expected.items():
            np.testing.assert_allclose(
                context.apply(name), values, rtol=0, atol=1e-13, err_msg=f"{name} of {energy}"
            )


@pytest.mark.parametrize(("cases", "start"), [(AT_ZERO, 0), (AT_ONE, 1)], ids=["zero", "one"])
def test_what_is_smooth_has_its_true_derivatives(build, cases, start):
    # One point, at which the basis gives a constant exactly.
    head = HEAD.replace("gauss(2)", "gauss(1)") if start else HEAD
    context = Context(build(head + derivatives(cases), "-O0"))
    context.set_block([VERTICES["tri"] @ [[1, 0.25], [0.5, 2]]])
    context.set_field("w", [start] * 3)
    context.set_field("z", [start] * 3)
    context.set_field("k", [2])
    check_derivatives(context, cases)


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_newton_starts_at_zero_in_a_system(build, rng, device, precision):
    source = """
    space V = lagrange(2)
    block cells { shape = tet  geometry = affine }
    trial u : V[dim]  test v : V[dim]  field w : V[dim]
    param p = 2
    def strain(a) = dev(sym(grad(a)))
    let F = I + grad(w)
    let energy = norm(strain(w))^p + norm(transpose(F) * F - I)^p / 4
    operator residual = derivative(energy * dx(degree(2)), w, v)
    operator jacobian = derivative(residual, w, u)
    operator linear = 2 * (inner(strain(u), strain(v)) + inner(sym(grad(u)), grad(v))) * dx
    """
    context = Context(build(source, "--precision", precision, *target(device)), device)
    context.set_block(skewed_cells(rng, "tet", 3))
    x = rng.uniform(-1, 1, context.sizes("jacobian")[0])
    context.set_field("w", 0 * x)
    assert not context.apply("residual").any()
    tolerance = 1e-12 if precision == "f64" else 1e-5
    assert_close(context.apply("jacobian", x), context.apply("linear", x), tolerance)


@pytest.mark.parametrize("before", ["", "operator other = (z * z + 0 * k) * dx"])
def test_a_slope_does_not_depend_on_other_text(build, before):
    forms = f"{before} operator slope = derivative((max(w, 0) + 2 * min(z, w)) * dx, w, v)"
    context = Context(build(HEAD + forms, "--only", "slope" + ",other" * bool(before)))
    context.set_block([VERTICES["tri"]])
    context.set_field("w", np.zeros(3))
    context.set_field("z", np.zeros(3))
    assert_close(context.apply("slope"), [1.5 / 6] * 3)


def test_limits_keep_a_tangent_symmetric(tmp_path):
    (tmp_path / "form.nek").write_text("""
    space V = lagrange(1)
    block cells { shape = hex  geometry = affine  quadrature = gauss(2) }
    trial u : V[3]  test v : V[3]  field w : V[3]  field k : element  param p = 2
    let F = I + grad(w)
    let energy = max(norm(dev(transpose(F) * F)) - k, 0)^p
    operator tangent = derivative(derivative(energy * dx, w, v), w, u)
    """)
    options = ("--cut", "coefficients", "--emit", "nir", "-o", "-")
    assert "storing 45 a point" in nekc(tmp_path / "form.nek", *options)


def test_kinks_across_faces(build, rng):
    forms = """
    operator spelled = derivative(derivative(abs(jump(w))^p * dS, w, v), w, u)
    operator plain = 2 * jump(u) * jump(v) * dS
    """
    context = Context(build(HEAD + forms, "--only", "spelled,plain"))
    context.set_block([[[0, 0], [1, 0], [0, 1]], [[1, 0], [0, 1], [1.5, 1]]])
    context.set_vertices([[0, 1, 2], [1, 2, 3]])
    context.set_field("w", np.zeros(6))
    x = rng.uniform(-1, 1, 6)
    assert_close(context.apply("spelled", x), context.apply("plain", x))


def test_spatial_derivatives_at_a_kink(build):
    forms = "operator a = interpolate(div(grad(norm(x)^p + cos(norm(x)))), V)"
    context = Context(build(HEAD + forms, "--only", "a")).set_block([VERTICES["tri"]])
    assert_close(context.apply("a"), [2, *[4 - np.cos(1) - np.sin(1)] * 2])


def logistic(a):
    return np.exp(-np.logaddexp(0, -a))


# Functions of a = 1000 w, with their first and second derivatives in a.
SATURATING = {
    "1 / (1 + exp(-a))": lambda a, s=logistic: (s(a) * s(-a), s(a) * s(-a) * (s(-a) - s(a))),
    "1 / (1 + 1 / exp(a))": lambda a, s=logistic: (s(a) * s(-a), s(a) * s(-a) * (s(-a) - s(a))),
    "1 / (1 / 3 + exp(-a) / 3) / 3": lambda a, s=logistic: (
        s(a) * s(-a),
        s(a) * s(-a) * (s(-a) - s(a)),
    ),
    "1 / cosh(a)": lambda a: (-np.tanh(a) / np.cosh(a), (1 - 2 / np.cosh(a) ** 2) / np.cosh(a)),
    "(1 + exp(a))^-0.5": lambda a, s=logistic: (
        -s(a) * s(-a) ** 0.5 / 2,
        s(a) * s(-a) ** 0.5 * (s(a) / 4 - s(-a) / 2),
    ),
    "exp(-exp(a))": lambda a: (
        -np.exp(a - np.exp(a)),
        np.exp(2 * a - np.exp(a)) - np.exp(a - np.exp(a)),
    ),
    "atan(exp(a))": lambda a: (0.5 / np.cosh(a), -0.5 * np.tanh(a) / np.cosh(a)),
    "1 / (1 + a^32)": lambda a: (
        -32 * a**31 / (1 + a**32) ** 2,
        (1056 * a**62 - 992 * a**30) / (1 + a**32) ** 3,
    ),
}


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_a_saturated_value_has_a_finite_slope(build, device, precision):
    """Through the values at which exp, or its product with 1000, overflows."""
    source = "block cells { shape = seg  geometry = affine }\n"
    source += "trial u : element  test v : element  field w : element  let a = 1000 * w\n"
    for i, function in enumerate(SATURATING):
        source += f"operator slope{i} = derivative({function} * dx, w, v)\n"
        source += f"operator curvature{i} = derivative(slope{i}, w, u)\n"
    w = np.arange(-1024, 1025) / 1024
    context = Context(build(source, "--precision", precision, *target(device)), device)
    context.set_block(np.tile(VERTICES["seg"], (len(w), 1, 1)))
    context.set_field("w", w)
    tolerance = 1e-12 if precision == "f64" else 2e-5
    for i, (function, exact) in enumerate(SATURATING.items()):
        with np.errstate(over="ignore"):
            slope, curvature = np.float64(exact(1000 * np.longdouble(w)))
        assert_close(context.apply(f"slope{i}"), 1e3 * slope, tolerance, function)
        assert_close(
            context.apply(f"curvature{i}", 1 + 0 * w), 1e6 * curvature, tolerance, function
        )


def test_an_arrhenius_rate_is_flat_at_zero(build):
    context = Context(build(HEAD + derivatives(["exp(-p / w)"]), "-O0"))
    context.set_block([VERTICES["tri"]]).set_field("w", np.zeros(3))
    check_derivatives(context, {"exp(-p / w)": (0, 0, 0)})


@pytest.mark.parametrize(
    ("geometry", "degree"), [("lagrange(1)", 2), ("lagrange(2, nodes = equispaced)", 4)]
)
def test_second_derivatives_at_the_apex_of_a_twisted_pyramid(build, rng, geometry, degree):
    source = f"""
    space V = lagrange({degree})
    block cells {{ shape = pyr  geometry = {geometry} }}
    trial u : V
    operator hessian = interpolate(grad(grad(u)), V)
    operator back = adjoint(hessian)
    """
    cells = skewed_cells(rng, "pyr", 3, warp=0.04, degree=degree // 2)
    if degree == 2:
        cells[0] = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1.3, 1.2, 0], [0.4, 0.5, 1]]
    context = Context(build(source)).set_block(cells)
    nodes = context.nodes()
    hessian = rng.uniform(-1, 1, (3, 3))
    hessian += hessian.T
    u = np.einsum("ni,ij,nj->n", nodes, hessian, nodes) / 2 + nodes @ [1, -2, 3]
    assert_close(context.apply("hessian", u), np.repeat(hessian, len(nodes)), 1e-9)
    y = rng.uniform(-1, 1, 9 * len(nodes))
    assert_close(context.apply("back", y) @ u, y @ np.repeat(hessian, len(nodes)), 1e-8)
