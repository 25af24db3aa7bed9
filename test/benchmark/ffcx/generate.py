"""Writes FFCx's C code for the forms of ../matrices.nek.

usage: generate.py OUTPUT.c

The code exports `form_bench_<operator>_<degree>`, and each degree's nodes as `nodes_<degree>`.
"""

# These packages are installed only by the benchmark.
# mypy: disable-error-code="import-not-found"

import sys
from pathlib import Path

import basix.ufl
import ffcx.compiler
import ffcx.options
import ufl
from ufl import Identity, derivative, div, dot, dx, grad, inner, sym, tr

DEGREES = range(1, 5)


def lagrange(degree: int, *shape: int) -> ufl.AbstractFiniteElement:
    return basix.ufl.element("Lagrange", "tetrahedron", degree, shape=shape or None)


def forms_of(degree: int) -> dict[str, ufl.Form]:
    mesh = ufl.Mesh(lagrange(1, 3))
    scalars = ufl.FunctionSpace(mesh, lagrange(degree))
    vectors = ufl.FunctionSpace(mesh, lagrange(degree, 3))
    u, v = ufl.TrialFunction(scalars), ufl.TestFunction(scalars)
    uu, vv = ufl.TrialFunction(vectors), ufl.TestFunction(vectors)
    w = ufl.Coefficient(vectors)
    mu, lambda_ = ufl.Constant(mesh), ufl.Constant(mesh)

    stress = 2 * mu * sym(grad(uu)) + lambda_ * div(uu) * Identity(3)
    deformation = Identity(3) + grad(w)
    strain = (deformation.T * deformation - Identity(3)) / 2
    energy = (lambda_ / 2 * tr(strain) ** 2 + mu * tr(strain * strain)) * dx
    return {
        "mass_matrix": u * v * dx,
        "helmholtz_matrix": (mu * dot(grad(u), grad(v)) + lambda_ * u * v) * dx,
        "elasticity_matrix": inner(stress, sym(grad(vv))) * dx,
        "svk_matrix": derivative(derivative(energy, w, vv), w, uu),
    }


def node_table(degree: int) -> str:
    coordinates = lagrange(degree).basix_element.points.ravel().tolist()
    return f"const double nodes_{degree}[] = {{{', '.join(map(str, coordinates))}}};\n"


def main() -> None:
    forms = {f"{name}_{p}": form for p in DEGREES for name, form in forms_of(p).items()}
    (_, source), _ = ffcx.compiler.compile_ufl_objects(
        list(forms.values()),
        options=ffcx.options.get_options(),
        object_names={id(form): name for name, form in forms.items()},
        namespace="bench",
    )
    Path(sys.argv[1]).write_text(source + "".join(map(node_table, DEGREES)))


if __name__ == "__main__":
    main()
