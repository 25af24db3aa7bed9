// The estimate of an integrand's degree that chooses an `auto` rule.

#ifndef NEKC_SEMA_DEGREE_H
#define NEKC_SEMA_DEGREE_H

#include "sema/Context.h"

namespace nekc::frontend {

/// Bounds the degrees of integrand * det J in the collapsed coordinates eta.
/// The bound holds wherever that is a polynomial without the inverse of a
/// varying J; docs/language.md gives the choices made elsewhere.
Triple estimateDegrees(const Context &context, const Discretisation &block,
                       Expr integrand);

/// Bounds an integrand's degree on any face: in each direction, and on a
/// triangle in total.
int estimateDegreeOnFaces(const Context &context, const Discretisation &block,
                          Expr integrand);

/// The degree that an integrand of that degree needs together with the measure,
/// on a face with so many vertices.
int degreeWithMeasure(const Discretisation &block, size_t vertexCount,
                      int degree);

/// The rule that gives an element's volume, or the area of one of its faces.
Rule measuringRule(const Discretisation &block, std::optional<int> face);

} // namespace nekc::frontend

#endif // NEKC_SEMA_DEGREE_H
