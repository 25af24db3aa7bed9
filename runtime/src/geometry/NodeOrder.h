// Recognises an element whose nodes are in the order of VTK and Gmsh.

#ifndef NEK_RUNTIME_GEOMETRY_NODEORDER_H
#define NEK_RUNTIME_GEOMETRY_NODEORDER_H

#include "nek_module.h"

#include <string>

namespace nek {

/// For the end of a message about an element that is refused: how to reorder
/// its nodes, if they make a better cell in that order. Otherwise it is empty.
std::string nodeOrderHint(const nek_block &block, int64_t dim,
                          const double *nodes);

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_NODEORDER_H
