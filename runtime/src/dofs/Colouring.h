// Colours for a host that runs bare kernels on threads of its own.

#ifndef NEK_RUNTIME_DOFS_COLOURING_H
#define NEK_RUNTIME_DOFS_COLOURING_H

#include "state/State.h"

namespace nek {

/// Colours the groups of `size` consecutive elements of a block, so that those
/// of one colour write no common entry of the operator's output. Takes linear
/// time.
std::vector<int32_t> colourGroups(const State &state, const nek_operator &op,
                                  int64_t block, int64_t size);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_COLOURING_H
