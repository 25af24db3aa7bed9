// Finds elements that do not fit together.

#ifndef NEK_RUNTIME_MESH_CONFORMITY_H
#define NEK_RUNTIME_MESH_CONFORMITY_H

#include "mesh/Connectivity.h"

namespace nek {

/// Fails if faces without a neighbour cover each other in part.
void checkConformity(const Connectivity &mesh, const Positions &positions);

/// Fails if two neighbours lie on the same side of their face.
void checkFolds(const Connectivity &mesh, const Positions &positions);

} // namespace nek

#endif // NEK_RUNTIME_MESH_CONFORMITY_H
