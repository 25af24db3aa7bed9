// Whether an element is mirrored, or has vertices in one place.

#ifndef NEK_RUNTIME_GEOMETRY_CELLFORM_H
#define NEK_RUNTIME_GEOMETRY_CELLFORM_H

#include "nek_module.h"

#include <cstdint>

namespace nek {

/// Where an element's det J vanishes.
enum class Pinch : uint8_t {
  None,
  /// At vertices, along edges, or on faces that are collapsed to those.
  Edge,
  /// On all of a face that has an area.
  Face
};

/// What the checks on an element have found of its det J.
struct CellForm {
  bool isMirrored = false;
  Pinch pinch = Pinch::None;

  bool operator==(const CellForm &) const = default;
};

/// How far rounding may have moved the vertices of an element with these nodes.
double roundingOf(const nek_block &block, int64_t dim, const double *nodes);

/// In how many different places an entity of that element has its vertices.
int placeCount(const nek_block &block, int64_t dim, const double *nodes,
               const nek_face &entity);

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_CELLFORM_H
