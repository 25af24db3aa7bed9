// What follows from a block's coordinates alone.

#ifndef NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H
#define NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H

#include "state/State.h"

namespace nek {

/// Fails, naming the first bad element, unless all have finite coordinates, are
/// neither degenerate nor tangled, and are affine if the block says so.
std::vector<CellForm> checkElements(const State &state, const nek_block &block,
                                    const double *coordinates,
                                    int64_t elements);

/// Writes the position of each DoF of a space, [dof][dim].
void nodeCoordinates(const State &state, int64_t space, double *out,
                     int64_t count);

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H
