// Elements that are products of smaller ones.

#ifndef NEKC_ELEMENT_PRODUCT_H
#define NEKC_ELEMENT_PRODUCT_H

#include "element/Element.h"

namespace nekc {

/// The segment in a direction that takes no part in a collapse.
inline Element segmentOf(const Element &element, int direction) {
  return {Shape::Seg,
          element.family,
          {element.degrees[direction], 0, 0},
          element.nodes};
}

/// The triangle in a prism's first and third directions.
inline Element triangleOf(const Element &prism) {
  return {Shape::Tri,
          prism.family,
          {prism.degrees[0], prism.degrees[2], 0},
          prism.nodes};
}

/// The direction that differentiates so often in xi_0 and in xi_1.
inline int directionOfOrders(int first, int second) {
  if (first + second == 2)
    return secondDerivative(first > 0 ? 0 : 1, second > 0 ? 1 : 0);
  return first + second == 0 ? kValue : second;
}

/// The direction in that triangle, or `kValue`, for one of the prism.
inline int triangleDirection(int direction) {
  return directionOfOrders(derivativeOrder(direction, 0),
                           derivativeOrder(direction, 2));
}

/// The direction in a segment, or `kValue`, for one of the cell.
inline int segmentDirection(int direction, int along) {
  return directionOfOrders(derivativeOrder(direction, along), 0);
}

/// Where a prism keeps the DoFs that belong to one DoF of its triangle.
struct PrismLine {
  int start = 0;
  int step = 0;

  int operator[](int segmentDof) const { return start + (segmentDof * step); }
};

/// By the triangle's DoFs. Modes and nodes are ordered alike: the segment's
/// index lies between the triangle's slow and fast ones.
inline std::vector<PrismLine> prismLines(Triple degrees) {
  std::vector<PrismLine> lines;
  for (int slow = 0; slow <= degrees[0]; ++slow) {
    int start = static_cast<int>(lines.size()) * (degrees[1] + 1);
    int length = degrees[2] + 1 - slow;
    for (int fast = 0; fast < length; ++fast)
      lines.push_back({start + fast, length});
  }
  return lines;
}

} // namespace nekc

#endif // NEKC_ELEMENT_PRODUCT_H
