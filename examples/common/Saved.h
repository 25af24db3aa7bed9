// What a saved mesh needs, which has no shapes behind it for Gmsh to consult.

#ifndef NEKC_EXAMPLES_SAVED_H
#define NEKC_EXAMPLES_SAVED_H

#include "Mesh.h"

namespace example {

/// Nodes that a period makes the same.
using NodePairs = std::vector<std::array<size_t, 2>>;

/// Those of a file in the format MSH 2, which Gmsh either ignores or moves
/// nodes for. None for any other file.
NodePairs readOldPeriods(const std::string &path);

/// Adds elements of a type, given as [element][node], to a block of their shape
/// but perhaps of another order. Throws if that would change their geometry.
void appendResampled(Mesh &mesh, Elements &block, int type,
                     const std::vector<size_t> &nodes);

} // namespace example

#endif // NEKC_EXAMPLES_SAVED_H
