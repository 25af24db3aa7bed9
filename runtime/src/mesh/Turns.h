// Turns elements so that neighbours collapse their triangles at one vertex.

#ifndef NEK_RUNTIME_MESH_TURNS_H
#define NEK_RUNTIME_MESH_TURNS_H

#include "mesh/Connectivity.h"

namespace nek {

/// One of its turns for each cell; all are 0 if the cells agree as they are.
/// Fails, naming an element, if it finds none.
std::vector<uint8_t> chooseTurns(const Connectivity &mesh,
                                 const Positions &positions);

} // namespace nek

#endif // NEK_RUNTIME_MESH_TURNS_H
