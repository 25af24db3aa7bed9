// Tabulated rules with few points on triangles and tetrahedra.

#ifndef NEKC_ELEMENT_SIMPLEXRULES_H
#define NEKC_ELEMENT_SIMPLEXRULES_H

#include "element/Precise.h"

namespace nekc::precise {

struct SimplexRule {
  Shape shape = Shape::Tri;
  /// It is exact for polynomials of this total degree.
  int degree = 0;
  std::vector<Coordinates> points = {};
  Vector weights = {};
};

/// By ascending degree on each shape.
std::span<const SimplexRule> simplexRules();

/// The one with so many points, or null.
const SimplexRule *findSimplexRule(Shape shape, int pointCount);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_SIMPLEXRULES_H
