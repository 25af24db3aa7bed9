// Faces that have the same vertex numbers, but are no translates of each other.

#ifndef NEK_RUNTIME_MESH_PERIODIC_H
#define NEK_RUNTIME_MESH_PERIODIC_H

#include "mesh/Connectivity.h"

namespace nek {

/// Pairs the periodic faces that are no translates of each other. Fails where
/// it cannot tell whether two faces with the same numbers are one.
void pairPeriodicFaces(Connectivity &mesh, const Positions &positions);

} // namespace nek

#endif // NEK_RUNTIME_MESH_PERIODIC_H
