// Checks each element's coordinates on their own.

#ifndef NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H
#define NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H

#include "device/Team.h"
#include "geometry/CellForm.h"

#include <vector>

namespace nek {

/// Fails, naming the first bad element, unless all have finite coordinates, are
/// neither degenerate nor tangled, and are affine if the block says so.
std::vector<CellForm> checkElements(const nek_module &module, const Team &team,
                                    const nek_block &block,
                                    const double *coordinates,
                                    int64_t elements);

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_ELEMENTCHECKS_H
