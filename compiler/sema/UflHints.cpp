// What to write in place of the names of UFL, the form language of FEniCS.

#include "sema/UflHints.h"

#include "llvm/ADT/StringExtras.h"

namespace nekc::frontend {
namespace {

struct Hint {
  /// With spaces between them.
  llvm::StringLiteral names;
  llvm::StringLiteral advice;
};

constexpr Hint kHints[] = {
    {"ln", "the natural logarithm is `log`"},
    {"conj real imag", "all values are real, so there is no such function"},
    {"conditional", "write `select(condition, a, b)`"},
    {"lt", "write `a < b`"},
    {"le", "write `a <= b`"},
    {"gt", "write `a > b`"},
    {"ge", "write `a >= b`"},
    {"eq", "write `a == b`"},
    {"ne", "write `a != b`"},
    {"And", "write `a and b`"},
    {"Or", "write `a or b`"},
    {"Not", "write `not a`"},
    {"max_value Max", "write `max`"},
    {"min_value Min", "write `min`"},
    {"atan_2", "write `atan2`"},
    {"bessel_I bessel_J bessel_K bessel_Y", "there are no Bessel functions"},
    {"as_vector as_matrix as_tensor",
     "a vector is written `[a, b]`, and a matrix `[[a, b], [c, d]]`"},
    {"unit_vector", "the unit vector along axis i is `I[i]`"},
    {"Identity", "the identity is `I`"},
    {"indices Index",
     "there is no summation convention; write `dot` or `inner`"},
    {"cofac", "write `det(A) * transpose(inv(A))`"},
    {"perp", "write `[-a[1], a[0]]`"},
    {"diag diag_vector elem_mult elem_div elem_pow elem_op",
     "write the entries one by one, as in `[a[0] * b[0], a[1] * b[1]]`"},
    {"nabla_grad",
     "write `grad(f)` for a scalar, and `transpose(grad(w))` for a vector"},
    {"nabla_div",
     "write `div(w)` for a vector, and `div(transpose(A))` for a matrix"},
    {"rot", "write `curl`"},
    {"Dx", "the derivative of a scalar along axis i is `grad(f)[i]`"},
    {"Dn", "write `dot(grad(f), n)`"},
    {"variable diff",
     "differentiate the whole form, with `derivative(form, field, direction)`"},
    {"replace", "write the form as a `def`, or use `action(form, field)`"},
    {"lhs rhs system",
     "write the bilinear form and the linear form as two operators"},
    {"SpatialCoordinate", "the physical point is `x`"},
    {"FacetNormal", "the outward normal is `n`"},
    {"CellDiameter CellSize", "the cell's diameter is `h`"},
    {"Circumradius MaxCellEdgeLength MinCellEdgeLength",
     "the sizes of a cell are its diameter `h` and its `volume`"},
    {"CellVolume", "the cell's measure is `volume`"},
    {"FacetArea", "the face's measure is `area`"},
    {"Measure", "the measures are `dx`, `ds` and `dS`, as in `dx(degree(4))` "
                "and `ds(wall)`"},
    {"FunctionSpace functionspace VectorFunctionSpace TensorFunctionSpace "
     "FiniteElement VectorElement TensorElement MixedElement",
     "declare `space V = lagrange(P)`, and give a function components with "
     "`V[dim]`"},
    {"TrialFunction TrialFunctions", "declare `trial u : V`"},
    {"TestFunction TestFunctions", "declare `test v : V`"},
    {"Function Coefficient", "declare `field k : V`"},
    {"Constant",
     "write the number, or declare `param c = 1` to set it at run time"},
    {"interval", "write `seg`"},
    {"triangle", "write `tri`"},
    {"quadrilateral", "write `quad`"},
    {"tetrahedron", "write `tet`"},
    {"hexahedron", "write `hex`"},
    {"pyramid", "write `pyr`"},
};

} // namespace

std::string uflHint(llvm::StringRef name) {
  for (const Hint &hint : kHints)
    if (llvm::is_contained(llvm::split(hint.names, ' '), name))
      return (", which is UFL's; " + hint.advice).str();
  return "";
}

} // namespace nekc::frontend
