// Where the DoFs of a space are.

#ifndef NEK_RUNTIME_DOFS_NODECOORDINATES_H
#define NEK_RUNTIME_DOFS_NODECOORDINATES_H

#include "state/State.h"

namespace nek {

/// Writes the position of each DoF of a space, [dof][dim].
void nodeCoordinates(const State &state, int64_t space, double *out,
                     int64_t count);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_NODECOORDINATES_H
